import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ACCEPT_EDITS, projectScene, worktreeFork, write } from '../support/editing.ts';
import { until } from '../support/poll.ts';
import { folderAt, lines } from '../support/repository.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation, forkOf, nodeNamed, paneNamed } from '../support/scene.ts';

const count = (text, part) => text.split(part).length - 1;
const refusal = async (box, args) => JSON.parse((await box.run([...args, '--json'])).stdout).error;

test(
  'a fork edits its own worktree, and /merge brings home its code and, once, its conclusions',
  inSandbox(async (box) => {
    const { repo, parent } = await projectScene(box, { subfolder: 'src' });
    const from = ['--from', parent.id];
    repo.write({ '.env': 'KEY=1', '.worktreeinclude': '.env\n' });
    const planned = await box.json(['that', 'job', '--worktree', '--dry-run', ...from]);
    assert.not(fs.existsSync(planned.workspace.path));

    const { pane, node, folder } = await worktreeFork(box, parent, 'job');
    assert.equal([node.cwd, pane.session().cwd], [folder.path('src'), planned.cwd]);
    assert.equal(['draft.txt', '.env'].map(folder.read), ['not committed', 'KEY=1']);
    assert.is((await refusal(box, ['merge', 'job', ...from])).code, 'nothing_to_merge');

    const edit = lines({ 9: 'cache' });
    const sent = await write(box, pane, 'add a cache', folder, 'src/app.js', edit, 'LRU won.');
    assert.match(sent.text, `its own git worktree, ${folder.root}`);
    assert.is(repo.read('src/app.js'), lines());
    await write(box, parent, 'tidy up', repo, 'src/app.js', lines({ 1: 'tidy' }));

    const shown = (await box.run(['diff', 'job', '--patch', ...from])).stdout;
    assert.match(
      shown,
      /Shared up to turn 1: the secret[^]*main: 1 turn[^]*tidy up[^]*job: 1 turn/,
    );
    assert.match(
      shown,
      /LRU won[^]*in main: 1 file, \+1 -1[^]*in job: 1 file, \+1 -1[^]*\n\+cache\n/,
    );
    assert.not.match(shown, '-tidy');

    const [before, record] = [repo.state(), fs.readFileSync(box.transcript(node.id), 'utf8')];
    await parent.type('/merge job');
    await parent.shows(/Merged job into main: 1 turn, 1 file, \+1 -1/);
    assert.is(repo.read('src/app.js'), lines({ 1: 'tidy', 9: 'cache' }));
    assert.equal(repo.state(), before);
    assert.ok(fs.readFileSync(box.transcript(node.id), 'utf8').startsWith(record));
    const { text } = await parent.ask('what came back?');
    assert.match(text, /fork "job"[^]*Request: add a cache\nConclusion: LRU won[^]*src\/app.js/);
    assert.match(text, box.transcript(node.id));
    assert.is((await refusal(box, ['merge', 'job', ...from])).code, 'nothing_to_merge');

    await write(box, pane, 'document it', folder, 'src/CACHE.md', 'notes');
    fs.appendFileSync(box.transcript(node.id), 'not json\n');
    const second = await box.json(['merge', 'job']);
    assert.equal([second.turns, second.changes.files, second.skipped_lines], [1, 1, 1]);
    const later = (await parent.ask('and now?')).text;
    assert.equal([count(later, 'LRU won'), count(later, 'Request: document it')], [1, 1]);

    const other = await refusal(box, ['merge', '--undo', node.id[0], ...from]);
    assert.is(other.code, 'not_last_merge', "a fork's name is not the start of an id");
    await parent.type('/merge --undo');
    await parent.shows(/Undid the merge of job/);
    assert.is(repo.read('src/CACHE.md'), null);
    assert.match((await parent.ask('still there?')).text, 'undid the merge of the fork "job"');
  }),
);

test(
  'a conflict changes nothing, off keeps unmerged work, and gc removes only what is merged',
  inSandbox(async (box) => {
    const { repo, parent } = await projectScene(box);
    const from = ['--from', parent.id];
    const bad = await worktreeFork(box, parent, 'bad');
    const good = await worktreeFork(box, parent, 'good');
    await write(box, bad.pane, 'go fast', bad.folder, 'src/app.js', lines({ 2: 'fast' }));
    await write(box, good.pane, 'add tests', good.folder, 'app.test.js', 'tests');
    repo.write({ 'src/app.js': lines({ 2: 'mine' }) });

    assert.match(
      (await refusal(box, ['off', 'bad', '--merge'])).message,
      /conflicts .* src\/app.js.* merge --from bad --conflicts/,
    );
    assert.equal([repo.read('src/app.js'), await bad.pane.exists()], [lines({ 2: 'mine' }), true]);
    await box.json(['merge', 'bad', '--conflicts', ...from]);
    assert.match(repo.read('src/app.js'), /mine\n=======\nfast/);
    repo.write({ 'src/app.js': lines({ 2: 'resolved' }) });
    assert.is((await refusal(box, ['merge', '--undo', ...from])).code, 'conflict');
    const { snapshot } = await box.json(['merge', '--undo', '--force', ...from]);
    assert.match(snapshot, /^auto-before-undo-/);
    assert.is(repo.read('src/app.js'), lines({ 2: 'mine' }));

    const states = async (...args) =>
      (await box.json(['gc', ...args]))
        .filter(({ kind }) => kind === 'worktree')
        .map(({ name, state, removed }) => [name, state, removed]);
    assert.equal(await states('--force'), [
      ['bad', 'in-use', false],
      ['good', 'in-use', false],
    ]);
    assert.match((await box.run(['off', 'bad'])).stdout, 'bad has 1 unmerged file');
    await good.pane.type('/fork-off --merge');
    await until(async () => !(await good.pane.exists()));
    await parent.shows(/Merged good into main/);
    assert.is(repo.read('app.test.js'), 'tests');
    const { text } = await parent.ask('news?');
    assert.match(text, 'Request: add tests');
    assert.not.match(text, 'go fast');

    fs.rmSync(join(box.claudeHome, 'forks.json'));
    const expected = [
      ['bad', 'unmerged', false],
      ['good', 'merged', true],
    ];
    await until(async () => !(await states('--dry-run')).flat().includes('in-use'));
    assert.equal(await states('--dry-run'), expected);
    assert.ok(fs.existsSync(good.folder.root));
    assert.equal(await states(), expected);
    assert.equal(
      [fs.existsSync(good.folder.root), bad.folder.read('src/app.js')],
      [false, lines({ 2: 'fast' })],
    );

    const terminal = await box.open(['sh', '-c', 'forkmux gc; sleep 60']);
    await terminal.shows(/unmerged work in/);
    await terminal.keys('y');
    await terminal.shows(/Removed bad/);
    assert.is(repo.git('branch', '--format=%(refname:short)'), 'main');

    await box.json(['that', 'again', '--from', bad.node.id]);
    await paneNamed(box, 'again');
    assert.is(
      folderAt((await nodeNamed(box, 'again')).cwd).read('src/app.js'),
      lines({ 2: 'fast' }),
    );
  }),
);

test(
  'outside git a fork shares the folder, and merging and snapshots are of the conversation alone',
  inSandbox(async (box) => {
    const parent = await conversation(box, { args: ACCEPT_EDITS });
    const from = ['--from', parent.id];
    assert.is((await refusal(box, ['that', 'x', '--worktree', ...from])).code, 'not_a_repository');
    box.write('.config/forkmux/config.json', { worktree: true });
    assert.match((await box.run(['that', 'x', ...from])).stdout, 'It shares its files');
    assert.match((await box.run(['snapshot', 'talk', ...from])).stdout, 'turn 1, without files');

    const job = await forkOf(box, parent, 'job');
    await write(box, job, 'take notes', folderAt(box.project), 'notes.md', 'n');
    assert.is((await box.json(['diff', 'job'])).same_folder, true);
    assert.equal(await box.json(['diff', '--from', job.id]), await box.json(['diff', 'job']));
    assert.is((await box.json(['merge', 'job', ...from])).changes, null);
    assert.match((await parent.ask('well?')).text, /Request: take notes[^]*both share: notes.md/);
  }),
);

test.run();
