import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { until } from '../support/poll.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation, forkOf, nodeNamed, paneNamed, rewindTo } from '../support/scene.ts';

test(
  'a fork straight after /rewind has only what the parent now has',
  inSandbox(async (box) => {
    const parent = await conversation(box);
    await parent.ask('wrong turn');
    await rewindTo(parent, 'wrong turn');
    await parent.type("/fork-that a what's left?");
    const sent = await parent.until(() => box.model.requests[2]);
    assert.is(sent.prompt, "what's left?");
    assert.match(sent.text, /kumquat[^]*the fork "a"/);
    assert.not.match(sent.text, 'wrong turn');
    assert.not.match((await (await paneNamed(box, 'a')).ask('and now?')).text, 'wrong turn');
    assert.is(box.model.requests.length, 4);
  }),
);

test(
  'a fork after a rewind to the very start has nothing',
  inSandbox(async (box) => {
    const parent = await conversation(box, { prompt: 'false start' });
    await rewindTo(parent, 'false start');
    await parent.type('/fork-that a hello');
    assert.not.match((await parent.until(() => box.model.requests[1])).text, 'false start');
  }),
);

test(
  'after /compact a fork has the summary, and after /clear nothing',
  inSandbox(async (box) => {
    const parent = await conversation(box);
    await parent.ask('and a second turn');
    box.model.on(/summary/i, 'It was all about citrus.');
    await parent.type('/compact');
    await parent.shows(/Compacted/);
    await parent.type('/fork-that compacted');
    const { text } = await (await paneNamed(box, 'compacted')).ask('so?');
    assert.match(text, 'It was all about citrus.');

    const before = parent.session().sessionId;
    await parent.type('/clear');
    await parent.until(() => parent.session()?.sessionId !== before);
    await parent.type('/fork-that cleared');
    assert.not.match((await (await paneNamed(box, 'cleared')).ask('well?')).text, /citrus|kumquat/);
    const tree = await box.json(['queue', '--from', parent.id]);
    assert.equal(
      tree.map(({ name }) => name),
      ['main', 'compacted', 'cleared'],
    );
    assert.is(tree[0].id, parent.session().sessionId);
  }),
);

test(
  'a fork keeps its place in the tree through /clear and /resume',
  inSandbox(async (box) => {
    const parent = await conversation(box);
    const child = await forkOf(box, parent, 'a');
    const first = (await child.ask('first life')).session;
    await child.type('/clear');
    await child.until(() => child.session()?.sessionId !== first);
    const second = (await child.ask('second life')).session;
    const states = async () =>
      (await box.json(['queue', '--from', child.id])).map(({ id, state, current }) => [
        id,
        state,
        current,
      ]);
    assert.equal((await states()).slice(1), [[second, 'idle', true]]);

    await child.type(`/resume ${first}`);
    await child.until(() => child.session()?.sessionId === first);
    await child.ready();
    assert.equal((await states()).slice(1), [[first, 'idle', true]]);
    await child.type('/fork-off');
    await until(async () => !(await child.exists()));
  }),
);

test(
  "after /resume of another fork, the pane's label is that fork's",
  inSandbox(async (box) => {
    const parent = await conversation(box);
    const closed = await forkOf(box, parent, 'closed');
    const { session } = await closed.ask('in closed');
    await box.json(['off', 'closed']);
    const pane = await forkOf(box, parent, 'open');
    await pane.type(`/resume ${session}`);
    await pane.until(async () => (await pane.format('#{@forkmux_path}')) === 'main > closed');
  }),
);

test(
  "Claude Code's own /branch joins the tree",
  inSandbox(async (box) => {
    const pane = await conversation(box);
    const origin = pane.session().sessionId;
    await pane.type('/branch side');
    const branch = await nodeNamed(box, 'side');
    assert.equal(
      [branch.parent, branch.id, branch.pane_id],
      [origin, pane.session().sessionId, pane.id],
    );
    assert.is((await nodeNamed(box, 'main')).state, 'stopped');

    const refused = await box.run(['off', 'side']);
    assert.match(refused.stderr, 'did not open');
    assert.ok(await pane.exists());
  }),
);

test.run();
