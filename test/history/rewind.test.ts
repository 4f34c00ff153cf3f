import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { codexThread } from '../support/codex.ts';
import { ACCEPT_EDITS, write } from '../support/editing.ts';
import { refusalOf } from '../support/forks.ts';
import { until } from '../support/poll.ts';
import { folderAt, lines, repositoryAt } from '../support/repository.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation, forkOf } from '../support/scene.ts';
import { standIn } from '../support/stand-in.ts';
import { dataOf, lettersTo, talk } from '../support/talk.ts';

const WITH_SHELL = [...ACCEPT_EDITS, '--allowedTools', 'Bash'];
const pathsIn = ({ changes }) => changes?.paths.map(({ path }) => path);
const recorded = (box, id, event, count) =>
  until(() => {
    const path = dataOf(box, 'checkpoints', `${id}.json`);
    return fs.existsSync(path) && fs.readFileSync(path, 'utf8').split(`"${event}"`).length > count;
  });

test(
  "what Claude Code's shell wrecked comes back, an interrupted turn counts, and the model is told once",
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, {
      a: lines(),
      'keys/id': 'secret',
      '.gitignore': '.env\n',
    });
    fs.chmodSync(repo.path('keys/id'), 0o600);
    const pane = await conversation(box, { args: WITH_SHELL });
    const id = pane.session().sessionId;
    const shell = (prompt, command, reply = 'Done.') =>
      box.model.on(
        new RegExp(prompt),
        () =>
          recorded(box, id, 'prompt', box.turn).then(() => ({ tool: 'Bash', input: { command } })),
        reply,
      );
    await recorded(box, id, 'stop', 1);
    const [good, state] = [repo.write({ mine: 'by hand', '.env': 'KEY' }).bytes(), repo.state()];

    box.turn = 2;
    shell('wreck it', 'echo oops > a; rm -r keys; echo junk > new; echo dist > .gitignore');
    await pane.ask('wreck it');
    await recorded(box, id, 'stop', 2);
    const wrecked = repo.bytes();
    await pane.type('/fork-log');
    await pane.shows(/2 {2}wreck it.*4 files[^]*deleted +keys\/id/);
    assert.equal(pathsIn(await box.json(['diff', '--at', '-1', '--from', id])), [
      '.gitignore',
      'a',
      'keys/id',
      'new',
    ]);
    await pane.type('/fork-rewind -1');
    await pane.shows(/Put the files back to just before turn 2: 4 files/);
    assert.equal([repo.bytes(), repo.state()], [good, state]);

    box.turn = 3;
    shell('go on', 'echo half > half', () => new Promise(() => {}));
    await pane.type('go on');
    const sent = await pane.until(() =>
      box.model.requests.find(({ prompt, step }) => /go on/.test(prompt) && step),
    );
    assert.is(sent.text.split('put files back').length, 2);
    await pane.keys('Escape');
    await recorded(box, id, 'stop', 3);
    repo.write({ later: 'by hand' });
    const log = await box.json(['log', '--from', id]);
    assert.equal(log.map(pathsIn), [[], ['.gitignore', 'a', 'keys/id', 'new'], ['half']]);
    assert.not(log.some(({ overtaken }) => overtaken));

    await box.json(['rewind', '--undo', '--from', id]);
    assert.equal(repo.bytes(), { ...wrecked, half: '644 half\n', later: '644 by hand' });
    assert.match(lettersTo(box, id).join(), 'undid a rewind');

    await pane.keys('C-u');
    await pane.type('/fork-bisect --check "test -f keys/id"');
    await pane.shows(/Bisecting in the background/);
    await pane.shows(/Turn 2 broke the check[^]*\/fork-rewind 2~[^]*\+oops/);

    const popup = await box.open(['forkmux', 'ui']);
    await popup.shows(/main/);
    for (const key of ['Left']) await popup.keys(key).then(() => popup.shows(/turn \d of 3/));
    await popup.shows(/added +half[^]*\+half/);
  }),
);

test(
  "Codex's turns have checkpoints too",
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { a: 'a' });
    const pane = await codexThread(box, { args: ['--sandbox', 'danger-full-access'] });
    const id = box.model.requests[0].session;
    const run = (cmd, turn) => () =>
      recorded(box, id, 'prompt', turn).then(() => ({ tool: 'exec_command', input: { cmd } }));
    box.model.on(/wreck it/, run('expr 6000 + 1 > a', 2), 'Done.');
    await pane.ask('wreck it');
    box.model.on(/go on/, run('echo half > half', 3), () => new Promise(() => {}));
    await pane.type('go on');
    await pane.until(() =>
      box.model.requests.some(({ prompt, step }) => /go on/.test(prompt) && step),
    );
    await pane.keys('Escape');
    await recorded(box, id, 'stop', 3);
    assert.equal((await box.json(['log', id])).map(pathsIn), [[], ['a'], ['half']]);
    const [author] = await box.json(['why', 'a:1']);
    assert.equal([author.id, author.turn, author.evidence], [id, 2, 'checkpoint']);
    await pane.skill('$fork-bisect --check "grep -qx a a"');
    await until(() => lettersTo(box, `${id}.user`).length > 0);
    await pane.ask('and now?');
    await pane.shows(/Turn 2 broke the check[^]*\$fork-rewind 1/);
    assert.match(await pane.skill('$fork-rewind 1'), 'the end of turn 1: 2 files');
    assert.equal(repo.files(), { a: 'a' });
  }),
);

test(
  'a rewind leaves what another open conversation edited, unless it is forced',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { a: 'a', b: 'b' });
    const parent = await conversation(box, { args: WITH_SHELL });
    const other = await forkOf(box, parent, 'other');
    await write(box, parent, 'change a', repo, 'a', 'mine');
    await write(box, other, 'change b', repo, 'b', 'theirs');
    const rewound = await box.json(['rewind', '1', '--from', parent.id]);
    assert.equal([repo.files(), rewound.left], [{ a: 'a', b: 'theirs' }, ['b']]);
    assert.match(rewound.notes[0], /other edited them too.*: b/);
    await box.json(['rewind', '1', '--force', '--from', parent.id]);
    assert.is(repo.read('b'), 'b');
  }),
);

test(
  'points, paths, dry runs and forks at a turn',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { 'src/a': '0', b: '0', '.gitignore': '*.log\n' });
    standIn(box);
    const { turn, from, id } = talk(box);
    await turn('one', () => repo.write({ 'src/a': '1', b: '1', 'src/new': '1', 'x.log': 'x' }));
    const first = repo.bytes();
    await turn('two', () => repo.write({ 'src/a': '2', b: null, db: 'x'.repeat(10_000_001) }));
    const second = repo.bytes();

    const { cwd } = await box.json(['that', 'then', '--at', '1', '--worktree', ...from]);
    assert.equal({ ...folderAt(cwd).bytes(), 'x.log': '644 x' }, first);
    assert.equal((await box.json(['log', 'then'])).map(pathsIn), [['b', 'src/a', 'src/new']]);
    const start = await box.json(['that', 'start', '--at', '0', '--worktree', ...from]);
    assert.is(folderAt(start.cwd).read('b'), '0');

    const planned = await box.json(['rewind', '0', '--dry-run', ...from]);
    assert.equal([pathsIn(planned), planned.left], [['b', 'src/a', 'src/new'], ['db']]);
    for (const [args, code] of [
      [['3'], 'unknown_point'],
      [['0', 'typo'], 'unknown_path'],
      [['0', 'x.log'], 'unknown_path'],
      [['0', '..'], 'bad_path'],
      [['--undo'], 'nothing_to_undo'],
      [[], 'usage'],
    ])
      assert.is(await refusalOf(box, ['rewind', ...args, ...from]), code);
    assert.ok(JSON.stringify(repo.bytes()) === JSON.stringify(second));

    await box.json(['rewind', '0', '.', ...from], { cwd: repo.path('src') });
    assert.equal(['src/a', 'src/new', 'b'].map(repo.read), ['0', null, null]);
    repo.write({ 'src/a': 'edited since' });
    assert.is(await refusalOf(box, ['rewind', '--undo', ...from]), 'conflict');
    const { snapshot } = await box.json(['rewind', '--undo', '--force', ...from]);
    assert.equal([repo.read('src/a'), lettersTo(box, id)], ['2', []]);

    repo.write({ '.git': null }).git('init', '-q');
    await box.json(['gc']);
    await box.json(['rewind', snapshot, 'src/a', ...from]);
    assert.is(repo.read('src/a'), 'edited since');
  }),
);

test(
  'a rewind to before a merge makes the fork unmerged again',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { a: 'a' });
    standIn(box);
    const { turn, from } = talk(box);
    await turn('one');
    folderAt((await box.json(['that', 'job', '--worktree', ...from])).cwd).write({ b: 'job' });
    await box.json(['off', 'job', '--merge']);
    const stateOf = async () => (await box.json(['gc', '--dry-run']))[0].state;
    await box.json(['rewind', '1', ...from]);
    assert.equal([repo.files(), await stateOf()], [{ a: 'a' }, 'unmerged']);
    await box.json(['rewind', '--undo', ...from]);
    assert.equal([repo.read('b'), await stateOf()], ['job', 'merged']);
  }),
);

test.run();
