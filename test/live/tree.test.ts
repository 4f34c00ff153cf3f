import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { until } from '../support/poll.ts';
import { inSandbox } from '../support/sandbox.ts';
import { nodeNamed } from '../support/scene.ts';
import { pastConversation, standIn } from '../support/stand-in.ts';

const treeFile = (box) => join(box.claudeHome, 'forks.json');
const stored = (box) => JSON.parse(readFileSync(treeFile(box), 'utf8'));
const fork = (box, name, from, ...args) => box.json(['that', name, '--from', from, ...args]);
const failure = async (box, args, options) => {
  const { exitCode, stdout } = await box.run([...args, '--json'], options);
  return [exitCode, JSON.parse(stdout).error?.code];
};

test(
  'queue draws a tree of mixed modes, and off takes it down by the rules',
  inSandbox(async (box) => {
    const root = standIn(box);
    const a = await fork(box, 'a', root);
    const b = await fork(box, 'b', 'a', '--mode', 'window');
    const c = await fork(box, '試す', 'b', '--mode', 'pane');
    await fork(box, 'd', 'main');
    const added = await box.tmux(
      'split-window',
      '-d',
      '-P',
      '-F',
      '#{pane_id}',
      '-t',
      b.pane_id,
      'cat',
    );
    const { stdout } = await box.run(['queue'], { env: { TMUX_PANE: b.pane_id } });
    assert.equal(stdout.replace(/\d+s/g, '0s').replace(/0s +/g, '0s ').split('\n'), [
      'main           root     stopped   0s ~/project',
      '├─ a           session  starting  0s',
      '│  └─ b        window   starting  0s ← you are here',
      '│     └─ 試す  pane     starting  0s',
      '└─ d           session  starting  0s',
    ]);

    assert.equal(await failure(box, ['off', 'main']), [1, 'at_root']);
    assert.equal(await failure(box, ['off', 'a']), [1, 'open_children']);
    assert.equal((await box.json(['off', 'a', '--force'])).closed_ids, [a.id, b.id, c.id]);
    assert.equal((await box.panes()).sort(), [(await nodeNamed(box, 'd')).pane_id, added]);
    assert.equal(
      (await box.json(['queue'])).map(({ name }) => name),
      ['main', 'd'],
    );
    assert.is((await box.json(['queue', '--all'])).length, 5);
  }),
);

test(
  'names: a prefix is no match, a taken one is refused, a freed one is reused',
  inSandbox(async (box) => {
    const root = standIn(box);
    await fork(box, 'job', root);
    const second = await fork(box, 'job-2', root);
    await box.json(['off', 'job']);
    assert.equal(await failure(box, ['off', 'job']), [1, 'already_closed']);
    assert.equal(await box.panes(), [second.pane_id]);

    const seeds = () => readdirSync(join(box.home, '.local/share/forkmux/seeds'));
    const before = [stored(box), seeds()];
    assert.equal(await failure(box, ['that', 'job-2', '--from', root]), [1, 'name_taken']);
    assert.equal(await failure(box, ['that', 'main', '--from', root]), [1, 'name_taken']);
    assert.equal(await failure(box, ['that', 'a b', '--from', root]), [2, 'bad_name']);

    assert.equal(
      await failure(box, ['that', 'x', '--from', root], { env: { FORKMUX_CLAUDE: '/none' } }),
      [1, 'no_agent'],
    );
    assert.match((await fork(box, 'x', root, '--dry-run')).argv.join(' '), '--fork-session');
    assert.equal([stored(box), seeds()], before);

    const again = await fork(box, 'job', root);
    await fork(box, 'job', pastConversation(box));
    assert.equal(await failure(box, ['off', 'job']), [1, 'ambiguous']);
    assert.is(
      (await box.json(['off', 'job'], { env: { TMUX_PANE: second.pane_id } })).id,
      again.id,
    );
  }),
);

test(
  'of several that take one name at once, one wins',
  inSandbox(async (box) => {
    const root = standIn(box);
    const results = await Promise.all(
      [1, 2, 3, 4, 5].map(() => failure(box, ['that', 'same', '--from', root])),
    );
    assert.equal(results.map(([code]) => code).sort(), [0, 1, 1, 1, 1]);
    assert.is((await box.panes()).length, 1);
  }),
);

test(
  'a launch that tmux refuses leaves nothing',
  inSandbox(async (box) => {
    const root = standIn(box);
    const tiny = await box.open(['cat'], { size: [2, 2] });
    assert.equal(
      await failure(box, ['that', 'a', '--from', root, '--mode', 'pane'], {
        env: { TMUX_PANE: tiny.id },
      }),
      [1, 'tmux_failed'],
    );
    assert.not(existsSync(treeFile(box)));
    assert.equal(readdirSync(join(box.home, '.local/share/forkmux/seeds')), []);
  }),
);

test(
  'a fork that dies at start is failed, with its last output',
  inSandbox(async (box) => {
    const root = standIn(box, 'echo "no licence here" >&2; exit 3');
    const { exitCode, stderr } = await box.run(['that', 'a', '--from', root, '--wait']);
    assert.is(exitCode, 1);
    assert.match(stderr, 'no licence here');
    const node = await nodeNamed(box, 'a');
    assert.equal([node.state, node.detail], ['failed', 'no licence here']);
    await box.json(['off', 'a']);
    assert.not(await box.pane(node.pane_id).exists());
  }),
);

test(
  'a pane killed by hand is stopped, and a stranger with its id is left alone',
  inSandbox(async (box) => {
    const root = standIn(box);
    const a = await fork(box, 'a', root);
    const b = await fork(box, 'b', root);
    await box.tmux('kill-pane', '-t', b.pane_id);
    assert.equal(
      (await box.json(['queue'])).map(({ state }) => state),
      ['stopped', 'starting', 'stopped'],
    );

    await box.killServer();
    const stranger = await box.open(['cat']);
    assert.is(stranger.id, a.pane_id);
    await box.json(['off', 'a']);
    assert.ok(await stranger.exists());
  }),
);

test(
  'a corrupt or deleted forks.json is rebuilt from the panes',
  inSandbox(async (box) => {
    const root = standIn(box);
    await fork(box, 'a', root);
    const b = box.pane((await fork(box, 'b', 'a')).pane_id);
    await until(() => b.format('#{@forkmux_node}'));
    const shape = (nodes) =>
      nodes.map(({ id, name, parent, pane_id }) => [id, name, parent, pane_id]);
    const before = shape(await box.json(['queue']));

    box.write(treeFile(box), '{"sessions": {"torn');
    const { stdout, stderr } = await box.run(['queue', '--json']);
    assert.equal(shape(JSON.parse(stdout)), before);
    assert.is(readFileSync(stderr.match(/kept as (\S+),/)[1], 'utf8'), '{"sessions": {"torn');

    rmSync(treeFile(box));
    assert.equal(shape(await box.json(['queue'])), before);
  }),
);

test(
  "get-forked's file and conf work as they are",
  inSandbox(async (box) => {
    const old = await box.claude();
    const id = old.session().sessionId;
    const root = standIn(box);
    const entry = { created_at: '2025-01-01T00:00:00Z', cwd: box.project };
    const sessions = {
      [root]: {
        ...entry,
        name: 'work',
        parent: null,
        children: [id],
        pane_id: null,
        colour: 'red',
      },
      [id]: { ...entry, name: 'old', parent: root, children: [], mode: 'window', pane_id: old.id },
    };
    box.write(treeFile(box), `\ufeff${JSON.stringify({ sessions, theirs: 1 })}\r\n`);
    box.write('.claude/get-forked.conf', 'FORK_MODE="window"\n');

    const made = await box.json(['that', 'new', '--from', 'main'], { env: { TMUX_PANE: old.id } });
    assert.equal([made.mode, made.parent], ['window', root]);
    assert.equal([stored(box).theirs, stored(box).sessions[root].colour], [1, 'red']);
    assert.equal(stored(box).sessions[root].children, [id, made.id]);
    await box.json(['off', 'old']);
    assert.not(await old.exists());
  }),
);

test(
  'a forks.json from a newer version is refused untouched',
  inSandbox(async (box) => {
    const root = standIn(box);
    box.write(treeFile(box), { version: 2, sessions: [] });
    assert.equal(await failure(box, ['that', 'a', '--from', root]), [1, 'newer_format']);
    assert.equal(stored(box), { version: 2, sessions: [] });
  }),
);

test(
  '50 writers that meet a stale lock lose no update',
  inSandbox(async (box) => {
    const root = standIn(box);
    mkdirSync(`${treeFile(box)}.lock`);
    utimesSync(`${treeFile(box)}.lock`, 1, 1);
    const made = await Promise.all(
      Array.from({ length: 50 }, (_, at) => fork(box, `f${at}`, root)),
    );
    assert.equal(stored(box).sessions[root].children.sort(), made.map(({ id }) => id).sort());
    assert.is((await box.panes()).length, 50);
  }),
);

test(
  'two tmux servers and two config folders do not mix',
  inSandbox(async (box) => {
    const root = standIn(box);
    const first = await fork(box, 'first', root);
    const socket = join(box.base, 'second');
    const other = (...args) => box.exec('tmux', ['-f', '/dev/null', '-S', socket, ...args]);
    try {
      const env = { TMUX: `${socket},1,0` };
      const second = await box.json(['that', 'second', '--from', root], { env });
      assert.is(second.pane_id, first.pane_id);
      assert.equal(
        (await box.json(['queue'])).map(({ state }) => state),
        ['stopped', 'starting', 'starting'],
      );
      assert.is((await box.json(['off', '--from', second.pane_id], { env })).name, 'second');
      assert.equal(await box.panes(), [first.pane_id]);
    } finally {
      await other('kill-server');
    }
    assert.equal(
      await box.json(['queue'], { env: { CLAUDE_CONFIG_DIR: join(box.home, 'other') } }),
      [],
    );
  }),
);

test(
  'off closes several forks, or none if one of them cannot be closed',
  inSandbox(async (box) => {
    const id = standIn(box);
    for (const [name, from] of [
      ['a', id],
      ['b', id],
      ['c', 'b'],
      ['d', id],
    ]) {
      await box.json(['that', name, '--from', from]);
    }
    const open = async () =>
      (await box.json(['queue']))
        .filter(({ state }) => state !== 'stopped')
        .map(({ name }) => name);
    assert.match((await box.run(['off', 'a', 'b'])).stderr, '"b" has open forks: c');
    assert.is((await box.run(['off', 'a', 'nobody'])).exitCode, 1);
    assert.is((await box.run(['off', 'a', 'd', '--merge'])).exitCode, 2);
    assert.equal(await open(), ['a', 'b', 'c', 'd']);
    assert.match((await box.run(['off', 'a', 'b', 'c'])).stdout, 'Closed a, b, c.');
    assert.equal(await open(), ['d']);
  }),
);

test.run();
