import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ACCEPT_EDITS, projectScene, worktreeFork, write } from '../support/editing.ts';
import { until } from '../support/poll.ts';
import { folderAt, lines, repositoryAt } from '../support/repository.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation, nodeNamed, paneNamed } from '../support/scene.ts';

const CONFIG = '.config/forkmux/config.json';
const removed = (box, folder) =>
  until(async () => (await box.json(['gc'])) && !fs.existsSync(folder.root));

test(
  'with a linked node_modules and a submodule, a fork commits neither, and gc removes it',
  inSandbox(async (box) => {
    const library = repositoryAt(join(box.home, 'library'), { 'lib.js': 'library' });
    const repo = repositoryAt(box.project, { '.gitignore': 'node_modules/\n' });
    repo.git('submodule', 'add', '-q', library.root, 'vendor');
    repo.commit({ 'node_modules/left/index.js': 'installed' });
    const worktreeSetup = 'ln -s "$FORKMUX_PARENT_DIR/node_modules" node_modules';
    box.write(CONFIG, { worktree: true, worktreeSetup });
    const parent = await conversation(box, {
      args: [...ACCEPT_EDITS, '--allowedTools', 'Bash(git:*)'],
    });

    await parent.type('/fork-that job');
    await parent.shows(/on branch forkmux\/job/);
    const pane = await paneNamed(box, 'job');
    const folder = folderAt((await nodeNamed(box, 'job')).cwd);
    assert.equal(['vendor/lib.js', 'node_modules/left/index.js'].map(folder.read), [
      'library',
      'installed',
    ]);
    await write(box, pane, 'add a file', folder, 'new.js', 'new');
    box.model.on(/stage it/, { tool: 'Bash', input: { command: 'git add -A' } }, 'Staged.');
    await pane.ask('stage it');
    assert.equal(folder.status(), ['A  new.js']);

    await parent.type('/fork-off job --merge');
    await parent.shows(/Merged job into main: 2 turns, 1 file[^]*Closed job/);
    await removed(box, folder);
    assert.equal(
      [repo.status(), repo.read('node_modules/left/index.js')],
      [['?? new.js'], 'installed'],
    );

    await box.json(['checkout', 'job', '--from', parent.id]);
    assert.match((await (await paneNamed(box, 'job')).ask('back again')).text, 'Staged.');
    assert.equal(['new.js', 'vendor/lib.js'].map(folder.read), ['new', 'library']);
  }),
);

test(
  'in a repository with no commit, a fork merges itself into its parent',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project).write({ a: lines() });
    const parent = await conversation(box, { args: ACCEPT_EDITS });
    const { pane, folder } = await worktreeFork(box, parent, 'job');
    await write(box, pane, 'change it', folder, 'a', lines({ 9: 'job' }));
    repo.write({ a: lines({ 1: 'mine' }) });
    await pane.type('/merge');
    await pane.shows(/Merged job into main: 1 turn, 1 file[^]*merge --undo/);
    assert.not.match(await pane.screen(), 'still at work');
    assert.equal([repo.read('a'), repo.status()], [lines({ 1: 'mine', 9: 'job' }), ['?? a']]);

    await pane.type('/merge --undo');
    await pane.shows(/Undid the merge of job/);
    assert.is(repo.read('a'), lines({ 1: 'mine' }));
  }),
);

test(
  "a line break in the repository's path stops no snapshot, fork, merge or gc",
  inSandbox(
    async (box) => {
      const repo = repositoryAt(box.project, { a: 'one' });
      const parent = await conversation(box);
      const from = ['--from', parent.id];
      await box.json(['snapshot', 'before', ...from]);
      repo.write({ a: 'two' });
      await box.json(['that', 'job', '--at', 'before', '--worktree', ...from]);
      const folder = folderAt((await nodeNamed(box, 'job')).cwd);
      assert.is(folder.read('a'), 'one');
      assert.match((await (await paneNamed(box, 'job')).ask('which word?')).text, 'kumquat');

      folder.write({ b: 'new' });
      await box.json(['off', 'job', '--merge']);
      assert.equal(repo.files(), { a: 'two', b: 'new' });
      await removed(box, folder);
    },
    { folder: 'my\nproject' },
  ),
);

test(
  'a set-up that fails leaves nothing, and a fork in place moves to its worktree',
  inSandbox(async (box) => {
    const { repo, parent } = await projectScene(box);
    box.write(CONFIG, { worktreeSetup: 'echo no such package; exit 3' });
    await parent.type('/fork-branch job --worktree');
    await parent.shows(/status 3[^]*no such package/);
    assert.is(repo.git('branch', '--format=%(refname:short)'), 'main');
    assert.equal(await box.json(['gc', '--dry-run']), []);

    box.write(CONFIG, {});
    await parent.type('/fork-branch job --worktree');
    const pane = await paneNamed(box, 'job');
    assert.match(pane.session().cwd, /worktrees\/project-\w+\/job$/);
    assert.match((await pane.ask('where am I?')).text, 'Work only there');
  }),
);

test(
  'a merge of a fork that is still at work brings the rest later',
  inSandbox(async (box) => {
    const { parent } = await projectScene(box);
    const { pane, folder } = await worktreeFork(box, parent, 'job');
    const release = box.model.hold(/think hard/, 'Use a trie.');
    const turn = pane.ask('think hard');
    await until(() => box.model.requests.some(({ prompt }) => prompt.includes('think hard')));
    folder.write({ half: 'half' });
    assert.match((await box.run(['merge', 'job'])).stdout, 'still at work');
    release();
    await turn;
    const { digest, changes } = await box.json(['merge', 'job']);
    assert.match(digest, 'Conclusion: Use a trie.');
    assert.is(changes.files, 0);
  }),
);

test(
  'diff is coloured and paged on a terminal, and plain in a pipe, where git applies its patch',
  inSandbox(async (box) => {
    const { repo, parent } = await projectScene(box);
    const [one, two] = [
      await worktreeFork(box, parent, 'one'),
      await worktreeFork(box, parent, 'two'),
    ];
    await write(box, one.pane, 'first way', one.folder, 'src/app.js', lines({ 2: 'one' }));
    two.folder.write({ 'logo.png': '\0\x01', 'tabs.txt': '\ttab\r\n\x1b[2J\n' });

    const paged = join(box.base, 'paged');
    const env = { PAGER: `cat > ${paged}; echo pager done` };
    const terminal = await box.open(['sh', '-c', 'forkmux diff one two -p; sleep 60'], { env });
    await terminal.shows(/pager done/);
    const shown = fs.readFileSync(paged, 'utf8');
    assert.match(shown, /one.*: 1 turn since[^]*first way[^]*two.*: 0 turns since/);
    assert.match(shown, '\x1b[31m-one');
    assert.not.match(shown, '\x1b[2J');

    const { stdout } = await box.run(['diff', 'two', '--patch'], { env, stripFinalNewline: false });
    assert.not.match(stdout, '\x1b[3');
    await box.exec('git', ['apply'], { input: stdout, reject: true });
    assert.equal(repo.files(), two.folder.files());
  }),
);

test.run();
