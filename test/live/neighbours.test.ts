import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { runWithFault } from '../support/faults.ts';
import { refusalOf, treeFile } from '../support/forks.ts';
import { until } from '../support/poll.ts';
import { inSandbox } from '../support/sandbox.ts';
import { pastConversation, standIn } from '../support/stand-in.ts';

/** Two config folders, each with a conversation, and two tmux servers that both of them use. */
const withNeighbours = (check) =>
  inSandbox(async (box) => {
    const claudeHome = join(box.home, 'other config');
    const homes = [
      { ...box, root: standIn(box) },
      { ...box, claudeHome, root: pastConversation({ ...box, claudeHome }) },
    ];
    const sockets = [box.socket, join(box.base, 'second')];
    const tmux = (socket, ...args) => box.exec('tmux', ['-S', socket, ...args]);
    const at = (home, socket) => ({
      env: { CLAUDE_CONFIG_DIR: home.claudeHome, TMUX: `${socket},1,0` },
    });
    const tags = async (socket) =>
      (await tmux(socket, 'list-panes', '-a', '-F', '#{@forkmux_id}')).stdout.split('\n').sort();
    try {
      await check({ box, homes, sockets, at, tags });
    } finally {
      await tmux(sockets[1], 'kill-server');
    }
  });

test(
  'the same names, forked and closed at once in two config folders and on two servers, stay apart',
  withNeighbours(async ({ box, homes, sockets, at, tags }) => {
    const inEach = (list, act) => Promise.all(list.map(act));
    const [mine, theirs] = await inEach(homes, (home) =>
      inEach(sockets, (socket, n) =>
        box.json(['that', `on${n}`, '--from', home.root], at(home, socket)),
      ),
    );
    for (const [n, socket] of sockets.entries()) {
      const expected = [mine[n].id, theirs[n].id].sort().join();
      await until(async () => (await tags(socket)).join() === expected);
    }

    const open = async (home, socket) =>
      (await box.json(['queue'], at(home, socket)))
        .filter(({ state }) => state !== 'stopped')
        .map(({ id }) => id)
        .sort();
    assert.equal(await open(homes[0], sockets[1]), mine.map(({ id }) => id).sort());
    fs.rmSync(treeFile(homes[1]));
    assert.equal(await open(homes[1], sockets[0]), [theirs[0].id]);
    assert.equal(await open(homes[1], sockets[1]), theirs.map(({ id }) => id).sort());

    await inEach([0, 1], (n) => box.json(['off', `on${n}`], at(homes[0], sockets[1 - n])));
    assert.equal(
      await inEach(sockets, tags),
      theirs.map(({ id }) => [id]),
    );
  }),
);

test(
  'an off that was killed can be finished from another server',
  withNeighbours(async ({ box, homes: [home], sockets, at, tags }) => {
    await box.json(['that', 'far', '--from', home.root], at(home, sockets[1]));
    assert.ok((await runWithFault(box, ['off', 'far'], { matching: /kill-pane/ })).struck);
    assert.is(await refusalOf(box, ['off', 'far']), undefined);
    assert.equal(await tags(sockets[1]), ['']);
  }),
);

test.run();
