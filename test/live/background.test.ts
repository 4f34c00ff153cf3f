import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseJson, readText } from '../../scripts/lib/system/files.ts';
import { refusalOf } from '../support/forks.ts';
import { until } from '../support/poll.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation, forkOf, nodeNamed, paneNamed, viewer } from '../support/scene.ts';

const jobs = (box) =>
  fs
    .readdirSync(join(box.claudeHome, 'sessions'))
    .filter((name) => /^\d+\.json$/.test(name))
    .map((name) => parseJson(readText(join(box.claudeHome, 'sessions', name))))
    .filter((session) => session?.jobId && !session.spare);

/** Presses Left, which moves the conversation to the background, and opens it from the list. */
async function moveAndOpen(box, pane) {
  await pane.keys('Left');
  await until(() => jobs(box).length > 0);
  await pane.shows(/enter to open|enter open/i);
  await pane.keys('Enter');
  // The list has the last reply and a prompt too, and keys typed while it opens one are lost.
  await pane.shows(/^● reply to: [^]*← for agents/m);
}

/** A turn in a pane that only shows a conversation, which another process runs. */
async function askJob(box, pane, text) {
  const sent = () => box.model.requests.some(({ prompt }) => prompt === text);
  await pane.write(text);
  // The client drops an Enter that comes just after it has opened the conversation.
  await pane.until(async () => {
    await pane.keys('Enter');
    return until(sent, undefined, { seconds: 2 }).catch(() => {});
  }, `a model request for ${text}`);
  await pane.shows(new RegExp(`reply to: ${text}`));
  await until(() => jobs(box).every(({ status }) => status === 'idle'));
}

const toolsOf = ({ body }) => body.tools.map(({ name }) => name);

test(
  'a fork that goes to the background and back is the same node, whole',
  inSandbox(async (box) => {
    const parent = await conversation(box, { args: ['--disallowedTools', 'WebFetch'] });
    const fork = await forkOf(box, parent, 'a');
    await fork.ask('before the move');
    const first = await nodeNamed(box, 'a');
    await moveAndOpen(box, fork);
    await askJob(box, fork, 'after the move');

    const nodes = await box.json(['queue', '--all']);
    assert.equal(
      nodes.map(({ name, parent, closed }) => [name, parent, Boolean(closed)]),
      [
        ['main', null, false],
        ['a', nodes[0].id, false],
      ],
    );
    assert.is(nodes[1].pane_id, fork.id);
    for (const name of ['a', first.id])
      assert.match((await box.run(['history', name])).stdout, /before the move[^]*after the move/);

    await fork.type('/fork-that slash');
    for (const child of [await paneNamed(box, 'slash'), await forkOf(box, fork, 'key')]) {
      const request = await child.ask('so?');
      assert.match(request.text, 'reply to: after the move');
      assert.not.ok(toolsOf(request).includes('WebFetch'));
    }
    assert.is((await box.json(['send', 'a', 'ping', '--wait'])).reply, 'reply to: ping');
    await box.json(['merge', 'a']);
    assert.match((await parent.ask('what came?')).text, /after the move[^]*ping/);

    await box.json(['off', 'a', '--force']);
    await until(() => jobs(box).length === 0);
    await parent.type('/checkout a');
    assert.match((await (await paneNamed(box, 'a')).ask('again')).text, 'reply to: ping');
  }),
);

test(
  'one that was never forked keeps its snapshots in the background, and checkout leaves it',
  inSandbox(async (box) => {
    const pane = await conversation(box);
    await box.json(['snapshot', 'good', '--from', pane.id]);
    await nodeNamed(box, 'main');
    await moveAndOpen(box, pane);
    await askJob(box, pane, 'after the move');
    assert.is((await box.json(['snapshots', '--from', pane.id]))[0].name, 'good');

    const fork = await forkOf(box, pane, 'a');
    const showing = await viewer(box, pane);
    await pane.type('/fork-checkout a ');
    await pane.until(async () => (await showing()) === fork.id);
  }),
);

test(
  "the client's own /fork makes a child, which checkout shows and restore leaves once stopped",
  inSandbox(async (box) => {
    const pane = await conversation(box);
    await pane.type('/branch second');
    const branch = await nodeNamed(box, 'second');
    await pane.ask('on the branch');
    await pane.type('/fork look into it');
    const [job] = await until(() => jobs(box).length > 0 && jobs(box));
    const child = await until(async () =>
      (await box.json(['queue', '--all'])).find(({ id }) => id === job.sessionId),
    );
    assert.is(child.parent, branch.id);

    await pane.type(`/checkout ${child.id}`);
    const shown = await until(async () =>
      (await box.json(['queue', '--all'])).find(({ id, pane_id }) => id === child.id && pane_id),
    );
    await box.pane(shown.pane_id).shows(/reply to: look into it/);
    assert.equal(
      jobs(box).map(({ pid }) => pid),
      [job.pid],
    );

    await box.exec('claude', ['stop', job.jobId], { reject: true });
    await until(() => jobs(box).length === 0);
    assert.not.match(JSON.stringify(await box.json(['restore', '--dry-run'])), child.id);
  }),
);

test(
  'every command stays with the account of its conversation',
  inSandbox(async (box) => {
    const home = join(box.home, '.claude-work');
    const env = { CLAUDE_CONFIG_DIR: home, ANTHROPIC_CUSTOM_HEADERS: 'x-account: work' };
    box.write(join(home, '.claude.json'), readText(join(box.home, '.claude.json')));
    await box.run(['install', '--yes'], { env, reject: true });
    await box.open();
    const pane = await box.open(['claude'], { env });
    await pane.shows(/❯/);
    await pane.type('the word is kumquat');
    await pane.shows(/reply to: the word[^]*done \d/);

    // As a tmux key runs it: with the server's variables and the pane's id.
    const asKey = ['--from', pane.id];
    const node = await box.json(['that', 'a', 'so?', ...asKey]);
    const request = await until(() => box.model.requests.find(({ prompt }) => prompt === 'so?'));
    assert.match(request.text, 'kumquat');
    assert.is(request.headers['x-account'], 'work');
    assert.match(readText(join(home, 'forks.json')), node.id);
    assert.is(box.transcript(node.id), undefined);
    assert.is(await refusalOf(box, ['checkout', 'a']), 'unknown_id');
    assert.is((await box.json(['queue', ...asKey])).length, 2);
  }),
);

test.run();
