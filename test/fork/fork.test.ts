import { existsSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { until } from '../support/poll.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation, forkOf, nodeNamed, paneNamed, viewer } from '../support/scene.ts';

test(
  '/fork-that opens a fork with the history at no cost, and /fork-off closes it',
  inSandbox(async (box) => {
    const parent = await conversation(box);
    await parent.type('/fork-that try-go');
    await parent.shows(/Forked try-go from main into a new session/);
    const child = await paneNamed(box, 'try-go');
    assert.is(box.model.requests.length, 1);

    const sent = await child.ask('which word?');
    const node = await nodeNamed(box, 'try-go');
    assert.is(sent.session, node.id);
    assert.is(node.parent, parent.session().sessionId);
    assert.match(sent.text, 'reply to: the secret word is kumquat');
    assert.match(sent.text, 'the fork "try-go" of "main"');
    assert.not.match((await parent.ask('and you?')).text, /try-go|which word/);

    await child.type('/fork-off');
    await until(async () => !(await child.exists()));
    assert.is(box.model.requests.length, 3);
    assert.ok(existsSync(box.transcript(node.id)));
    assert.equal(
      (await box.json(['queue', '--from', parent.id])).map(({ name }) => name),
      ['main'],
    );
    assert.is((await box.json(['queue', '--all']))[1].closed, true);
  }),
);

test(
  "the caller's conversation is forked, though another in its folder wrote last",
  inSandbox(async (box) => {
    const mine = await conversation(box, { prompt: 'mine' });
    await (await box.claude()).ask('theirs');
    const node = await box.json(['that', 'a', '--wait'], { env: { TMUX_PANE: mine.id } });
    const { text } = await box.pane(node.pane_id).ask('whose?');
    assert.match(text, 'reply to: mine');
    assert.not.match(text, 'theirs');

    const refused = await box.run(['that', 'b']);
    assert.is(refused.exitCode, 1);
    assert.match(refused.stderr, `--from ${mine.session().sessionId}`);
  }),
);

test(
  'what the parent says straight after does not reach the fork',
  inSandbox(async (box) => {
    const parent = await conversation(box);
    await parent.type('/fork-that a');
    await parent.shows(/Forked a/);
    await parent.ask('said afterwards');
    const { text } = await (await paneNamed(box, 'a')).ask('so?');
    assert.match(text, 'kumquat');
    assert.not.match(text, 'said afterwards');
  }),
);

test(
  'a busy conversation forks, and so does a fork that nobody has typed in',
  inSandbox(async (box) => {
    const parent = await conversation(box);
    const release = box.model.hold(/slow job/);
    await parent.type('slow job');
    await parent.until(() => box.model.requests.length === 2);
    const child = await forkOf(box, parent, 'a');
    assert.is((await nodeNamed(box, 'main')).state, 'busy');
    release();

    await forkOf(box, child, 'b');
    await child.type('/fork-that c');
    const started = await box.pane((await nodeNamed(box, 'c')).pane_id).format('#{pane_pid}');
    for (const name of ['b', 'c']) {
      const { text } = await (await paneNamed(box, name)).ask(`in ${name}`);
      assert.match(text, /kumquat[^]*slow job/);
      assert.match(text, `the fork "${name}" of "a"`);
      assert.not.match(text, 'released');
    }
    assert.match((await child.ask('in a')).text, 'kumquat');
    assert.is(await (await paneNamed(box, 'c')).format('#{pane_pid}'), started, 'no restart');
  }),
);

test(
  'a conversation in which nothing has been said forks',
  inSandbox(async (box) => {
    await box.run(['install', '--yes']);
    const parent = await box.claude();
    await parent.type('/fork-that a');
    await parent.shows(/Forked a/);
    await parent.type('/fork-that b');
    for (const name of ['a', 'b']) {
      assert.is(
        (await (await paneNamed(box, name)).ask(`hi ${name}`)).session,
        (await nodeNamed(box, name)).id,
      );
    }
  }),
);

for (const mode of ['session', 'window', 'pane']) {
  test(
    `/fork-this goes to the fork and /fork-off comes back, in ${mode} mode`,
    inSandbox(async (box) => {
      const parent = await conversation(box);
      const showing = await viewer(box, parent);
      await parent.type(`/fork-this v1.2 --mode ${mode}`);
      const child = await paneNamed(box, 'v1.2');
      await until(async () => (await showing()) === child.id);
      const same = async (format) => (await child.format(format)) === (await parent.format(format));
      assert.equal(
        [await same('#{session_id}'), await same('#{window_id}')],
        [mode !== 'session', mode === 'pane'],
      );

      await child.type('/fork-off');
      await until(async () => (await showing()) === parent.id && !(await child.exists()));
    }),
  );
}

test(
  'a split opens beside the caller after the user has moved on, and many fit',
  inSandbox(async (box) => {
    const parent = await conversation(box);
    const elsewhere = await box.tmux('new-window', '-P', '-F', '#{pane_id}', '-t', 'user1:', 'sh');
    const showing = await viewer(box, box.pane(elsewhere));
    const env = {
      TMUX_PANE: parent.id,
      FORKMUX_CLAUDE: box.write('idle', '#!/bin/sh\nexec cat\n', 0o755),
    };
    for (let count = 1; count <= 8; count++)
      await box.json(['that', `p${count}`, '--mode', 'pane'], { env });
    assert.is(await parent.format('#{window_panes}'), '9');
    assert.is(await showing(), elsewhere);
  }),
);

test(
  'outside tmux, that says how to get there and this attaches',
  inSandbox(async (box) => {
    const parent = await conversation(box);
    const id = parent.session().sessionId;
    const { stdout } = await box.run(['that', 'a', '--from', id.slice(0, 8)]);
    assert.match(stdout, 'Go there with: tmux attach -t a');

    await box.open(['env', '-u', 'TMUX', '-u', 'TMUX_PANE', 'forkmux', 'this', 'b', '--from', id]);
    await until(async () => (await box.tmux('list-clients', '-F', '#{session_name}')) === 'b');
  }),
);

test.run();
