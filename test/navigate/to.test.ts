import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { until } from '../support/poll.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation, nodeNamed, paneNamed, viewer } from '../support/scene.ts';
import { pastConversation, standIn } from '../support/stand-in.ts';

function otherProject(box, name) {
  const folder = join(box.home, name);
  fs.mkdirSync(folder);
  box.trust(folder);
  return folder;
}

test(
  '/fork-detect, /fork-to 1 and /fork-back visit a past conversation and cost no request',
  inSandbox(async (box) => {
    const cwd = otherProject(box, 'chat');
    const id = pastConversation(box, { text: 'The flaky websocket test fails again', cwd });
    const home = await conversation(box);
    const showing = await viewer(box, home);

    await home.type('/fork-detect websocket');
    await home.shows(/flaky websocket/);
    await home.type('/fork-to 1');
    const fork = await paneNamed(box, 'the-flaky-websocket-test');
    await until(async () => (await showing()) === fork.id);
    assert.is(box.model.requests.length, 1);
    assert.is(fork.session().cwd, cwd);
    assert.is.not(fork.session().sessionId, id);

    const { text } = await fork.ask('go on');
    assert.match(text, 'The flaky websocket test fails again');
    assert.not.match(text, 'kumquat');

    await fork.type('/fork-back');
    await until(async () => (await showing()) === home.id);
    assert.ok(await fork.exists());
  }),
);

test(
  '--at leaves out the later turns, and a folder that is gone takes --dir',
  inSandbox(async (box) => {
    const id = pastConversation(box, { turns: 3, cwd: join(box.home, 'gone') });
    const refused = await box.run(['to', id]);
    assert.is(refused.exitCode, 1);
    assert.match(refused.stderr, /gone.*--dir/);
    assert.equal(await box.json(['queue', '--all']), []);

    const node = await box.json(['to', id.slice(0, 8), '--at', '2', '--dir', '.', '--wait']);
    assert.equal([node.parent, node.cwd], [id, box.project]);
    const { text } = await box.pane(node.pane_id).ask('and now?');
    assert.match(text, 'answer 2');
    assert.not.match(text, 'answer 3');
  }),
);

test(
  'back unwinds several visits as a stack, from a shell too',
  inSandbox(async (box) => {
    const [first, second] = [standIn(box), pastConversation(box)];
    const shell = await box.open();
    const showing = await viewer(box, shell);
    const a = await box.json(['to', first, '--name', 'a', '--from', shell.id]);
    const b = await box.json(['to', second, '--name', 'b', '--from', a.pane_id]);
    assert.is(await showing(), b.pane_id);

    await box.json(['back', '--from', b.pane_id]);
    assert.is(await showing(), a.pane_id);
    await box.json(['back', '--from', a.pane_id]);
    assert.is(await showing(), shell.id);
    const { stdout } = await box.run(['back', '--from', shell.id, '--json']);
    assert.is(JSON.parse(stdout).error.code, 'nowhere_back');
  }),
);

test(
  'a number that is no hit and an id that is unknown are refused',
  inSandbox(async (box) => {
    const codeOf = async (ref) =>
      JSON.parse((await box.run(['to', ref, '--json'])).stdout).error.code;
    assert.is(await codeOf('1'), 'unknown_hit');
    assert.is(await codeOf('0badc0de'), 'unknown_id');
  }),
);

test(
  'closing a fork of a past conversation returns to where the user came from',
  inSandbox(async (box) => {
    const id = standIn(box);
    const shell = await box.open();
    const showing = await viewer(box, shell);
    const fork = await box.json(['to', id, '--from', shell.id]);
    await box.json(['off', '--from', fork.pane_id]);
    assert.is(await showing(), shell.id);
  }),
);

test(
  "a hit's number, a fork's name and a path name a conversation to read, but no number forgets one",
  inSandbox(async (box) => {
    const id = standIn(box);
    await box.json(['detect', 'old question', '--keyword']);
    assert.is((await box.json(['resolve', '1'])).native_session_id, id);
    assert.is((await box.json(['history', '1'])).total, 2);
    assert.match((await box.json(['attach', '1'])).packet, 'an old question');
    await box.json(['that', 'a', '--from', id]);
    for (const ref of ['1', 'main', box.transcript(id)]) {
      assert.is((await box.json(['export', ref])).id, id);
    }
    assert.is((await box.run(['forget', '1'])).exitCode, 2);
    assert.is((await box.json(['forget', 'main'])).id, id);
  }),
);

test(
  'on a terminal, a picked hit whose folder is gone is offered the current one',
  inSandbox(async (box) => {
    standIn(box);
    pastConversation(box, { text: 'Flaky websocket test', cwd: join(box.home, 'gone') });
    const shell = await box.open();
    await shell.type('forkmux detect websocket --keyword');
    await shell.shows(/Fork which one/);
    await shell.keys('Enter');
    await shell.shows(/Fork it in ~\/project\?/);
    await shell.keys('Enter');
    assert.is((await nodeNamed(box, 'flaky-websocket-test')).cwd, box.project);
  }),
);

test.run();
