import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { until } from '../support/poll.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation, forkOf, nodeNamed, paneNamed, viewer } from '../support/scene.ts';
import { pastConversation } from '../support/stand-in.ts';

test(
  'branch and checkout trade one pane, and end neither a turn nor the shell',
  inSandbox(async (box) => {
    await box.run(['install', '--yes']);
    const main = await box.open();
    await main.type('claude');
    await (await main.ready()).ask('the start');
    const window = await main.format('#{window_id}');
    const showing = await viewer(box, main);
    const sees = (pane) =>
      until(
        async () => (await showing()) === pane.id && (await pane.format('#{window_id}')) === window,
      );

    await main.type('/fork-branch side');
    const side = await paneNamed(box, 'side');
    await sees(side);
    const release = box.model.hold(/long job/, 'job done');
    await side.type('long job');
    await side.until(() => side.session()?.status === 'busy');
    await box.json(['checkout', 'main', '--from', side.id]);
    await sees(main);
    release();
    await side.shows(/job done/);

    await main.type('/checkout side');
    await sees(side);
    await side.type('/fork-off');
    await sees(main);
    await until(async () => !(await side.exists()));

    await main.type('/checkout side');
    const again = await paneNamed(box, 'side');
    await sees(again);
    assert.match((await again.ask('still there?')).text, /the start[^]*job done/);
    await again.type('/exit');
    await sees(main);
    await main.type('/exit');
    await main.until(async () => (await main.format('#{pane_current_command}')) === 'sh');
    await main.type('echo alive-$((1+1))');
    await main.shows(/alive-2/);
  }),
);

test(
  'checkout reopens an untouched fork once, and parent and next move between them',
  inSandbox(async (box) => {
    const main = await conversation(box);
    await forkOf(box, main, 'a', '--mode', 'window');
    await box.json(['off', 'a']);
    const showing = await viewer(box, main);
    const both = await Promise.all(
      [1, 2].map(() => box.json(['checkout', 'a', '--from', main.id])),
    );
    assert.is(both[0].pane_id, both[1].pane_id);
    const a = await paneNamed(box, 'a');
    assert.is(await showing(), a.id);
    assert.match((await a.ask('so?')).text, 'kumquat');

    await box.json(['parent', '--from', a.id]);
    assert.is(await showing(), main.id);
    await box.json(['next', '--from', main.id]);
    assert.is(await showing(), a.id);
  }),
);

test(
  'outside tmux, checkout gives the model the last 20 messages',
  inSandbox(async (box) => {
    await box.run(['install', '--yes']);
    const past = pastConversation(box, { turns: 15 });
    const nowhere = `TMUX_TMPDIR=${box.project}`;
    const pane = await box.open(['env', '-u', 'TMUX', '-u', 'TMUX_PANE', nowhere, 'claude']);
    await pane.shows(/mode on|for shortcuts/);
    await pane.type(`/checkout ${past}`);
    await pane.shows(new RegExp(`claude --resume ${past}`));
    await pane.type('what did it say?');
    const { text } = await pane.until(() => box.model.requests[0]);
    assert.match(text, /answer 6\n[^]*answer 15/);
    assert.not.match(text, 'answer 5');
  }),
);

test(
  'restore reopens what was open when the server died, once',
  inSandbox(async (box) => {
    const main = await conversation(box, { args: ['--permission-mode', 'plan'] });
    const used = await forkOf(box, main, 'used', '--mode', 'window');
    await used.ask('my own words');
    const { sessionId } = (await forkOf(box, used, 'untouched', '--mode', 'pane')).session();
    await box.json(['that', 'closed', '--from', main.id]);
    await box.json(['off', 'closed']);
    await box.tmux(
      'kill-pane',
      '-t',
      (await box.json(['that', 'killed', '--from', main.id])).pane_id,
    );
    await box.json(['queue']);
    await box.killServer();
    // Now and then a client writes this much as it dies.
    const beside = box.transcript((await nodeNamed(box, 'main')).id);
    box.write(
      join(beside, `../${sessionId}.jsonl`),
      `{"type":"custom-title","sessionId":"${sessionId}"}\n`,
    );

    assert.equal(
      (await box.json(['restore'])).map(({ name }) => name),
      ['main', 'used', 'untouched'],
    );
    const [root, first, second] = await Promise.all(
      ['main', 'used', 'untouched'].map((name) => paneNamed(box, name)),
    );
    assert.is(await root.format('#{session_id}'), await first.format('#{session_id}'));
    assert.is(await first.format('#{window_id}'), await second.format('#{window_id}'));
    await second.shows(/plan mode on/);
    const sent = await second.ask('back?');
    assert.match(sent.text, /kumquat[^]*my own words/);
    assert.is(sent.session, (await nodeNamed(box, 'untouched')).id);
    assert.equal(await box.json(['restore']), []);
    assert.is((await box.panes()).length, 3);
  }),
);

test(
  'a background fork shows its state to tmux, and says when it needs the user',
  inSandbox(async (box) => {
    box.write('.config/forkmux/config.json', {
      notifyCommand: 'echo "$FORKMUX_NAME $FORKMUX_STATE" >> "$HOME/notified"',
    });
    const notified = box.write('notified', '');
    const main = await conversation(box, { args: ['--permission-mode', 'default'] });
    const { terminal } = await viewer(box, main);
    const fork = await forkOf(box, main, 'bg');
    const state = (wanted) =>
      fork.until(async () => (await fork.format('#{@forkmux_state}')) === wanted, wanted);
    assert.is(await fork.format('#{@forkmux_path}'), 'main > bg');

    box.model.on(/write it/, () =>
      state('busy').then(() => ({
        tool: 'Write',
        input: { file_path: join(box.project, 'a'), content: 'a' },
      })),
    );
    await fork.type('write it');
    await terminal.shows(/bg needs you/);
    await state('waiting');
    await fork.keys('Escape');
    await state('idle');
    await until(() => readFileSync(notified, 'utf8') === 'bg waiting\nbg idle\n');
  }),
);

test.run();
