import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { codexForkOf, codexThread } from '../support/codex.ts';
import { requestFor } from '../support/exploring.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation, forkOf } from '../support/scene.ts';

const MANUAL = { args: ['--permission-mode', 'default'] };
const LONG = Array.from({ length: 300 }, (_, at) => `line ${at}: 缓存 é; #(x) $(x) 'q';`).join(
  '\n',
);
const TEXTS = [
  '-x is text;',
  '!touch made',
  'ends with \\',
  'look at @a',
  '?',
  '/etc/hosts is wrong',
  '👍🏽',
  'a👩‍👩‍👧b 👍🏽c ❤️d שלום עולם น้ำ हिन्दी ｶﾞ',
  'one\n\ntwo',
  LONG,
];

async function refusal(box, ...args) {
  const { exitCode, stdout } = await box.run(['send', ...args, '--json']);
  assert.is(exitCode, 1, stdout);
  return JSON.parse(stdout).error.code;
}

async function sendsEveryText(box) {
  box.write(join(box.project, 'a.txt'), 'a');
  for (const input of TEXTS) {
    const { reply } = await box.json(['send', 'a', '-', '--wait'], { input });
    const { prompt } = box.model.requests.at(-1);
    assert.is(prompt.trim(), input);
    assert.is(reply, `reply to: ${prompt.slice(0, 200)}`);
  }
  assert.not.ok(existsSync(join(box.project, 'made')));
}

test(
  'a script forks, sends and reads each reply, never the one before',
  inSandbox(async (box) => {
    const parent = await conversation(box);
    await box.json(['that', 'a', 'first', '--from', parent.id]);
    assert.is((await box.run(['wait', 'a'])).stdout, 'reply to: first');
    assert.is((await box.run(['send', 'a', 'second', 'prompt'])).stdout, 'Sent to a.');
    assert.is((await box.run(['wait', 'a'])).stdout, 'reply to: second prompt');
    await sendsEveryText(box);

    const windows = await box.json(['send', 'a', '-', '--wait'], { input: '\ufeffx\r\ny\r\n' });
    assert.is(windows.reply, 'reply to: x\ny');
    const both = await box.run(['wait', 'main', 'a', '--from', parent.id]);
    assert.match(both.stdout, /^main:\nreply to: the secret word is kumquat\n\na:\nreply to: x/);
    assert.is((await box.json(['send', 'a', '/compact', '--wait'])).reply, '');
    await box.json(['send', 'a', '/clear']);
    assert.is((await box.json(['send', 'a', 'afresh', '--wait'])).reply, 'reply to: afresh');
    assert.not.match(box.model.requests.at(-1).text, 'kumquat');
  }),
);

test(
  'send waits for a busy fork, and senders take turns',
  inSandbox(async (box) => {
    await forkOf(box, await conversation(box), 'a');
    const release = box.model.hold(/slow job/);
    await box.json(['send', 'a', 'slow job']);
    assert.is(await refusal(box, 'a', 'too soon', '--timeout', '0.3'), 'timeout');
    const waited = await box.run(['wait', 'a', '--timeout', '0.3', '--json']);
    const [{ state, timed_out, reply }] = JSON.parse(waited.stdout);
    assert.equal([waited.exitCode, state, timed_out, reply], [1, 'busy', true, null]);

    const sends = ['one', 'two'].map((text) => box.run(['send', 'a', text, '--wait']));
    release();
    const replies = (await Promise.all(sends)).map(({ stdout }) => stdout);
    assert.equal(replies, ['reply to: one', 'reply to: two']);
    assert.not.match(box.model.requests.at(-1).text, 'too soon');
  }),
);

test(
  'send never types into a dialog or, with no mod, over a half-written prompt',
  inSandbox(async (box) => {
    box.env.FORKMUX_MOD = 'false';
    const pane = await forkOf(box, await conversation(box, MANUAL), 'a');
    await pane.write('my own thought');
    assert.is(await refusal(box, 'a', 'intruder'), 'half_written');
    await pane.keys('C-a');
    assert.is(await refusal(box, 'a', 'intruder'), 'half_written');
    await pane.keys('Enter');
    assert.is((await requestFor(box, /my own/)).prompt, 'my own thought');
    await box.json(['wait', 'a']);

    await pane.keys('!');
    await pane.shows(/for shell mode/);
    assert.is(await refusal(box, 'a', 'intruder'), 'half_written');
    await pane.keys('BSpace');
    await pane.shows(/manual mode/);
    await pane.keys('C-r');
    await pane.shows(/ilter history/);
    assert.is(await refusal(box, 'a', 'intruder'), 'no_prompt');
    await pane.keys('Escape');
    await pane.shows(/manual mode/);

    box.model.on(/make it/, { tool: 'Bash', input: { command: 'touch made' } });
    const asked = await box.run(['send', 'a', 'make it', '--wait']);
    assert.is(asked.exitCode, 1);
    assert.match(asked.stderr, 'waits for you (permission prompt)');
    assert.is(await refusal(box, 'a', '1'), 'waiting');
    assert.is(pane.session().status, 'waiting');
    assert.not.ok(existsSync(join(box.project, 'made')));
    assert.not.match(await pane.screen(), 'intruder');

    process.kill(pane.session().pid, 'SIGKILL');
    await pane.until(async () => (await pane.format('#{pane_dead}')) === '1');
    assert.is(await refusal(box, 'a', 'hello'), 'not_running');
    assert.match((await box.run(['wait', 'a'])).stderr, 'failed before it replied');
  }),
);

test(
  "a suggestion is no half-written prompt, and tmux's modes do not misdirect the text",
  inSandbox(async (box) => {
    box.model.on(/SUGGESTION MODE/, 'run the tests');
    const env = { CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: '1' };
    const pane = await conversation(box, { env });
    await pane.ask('again');
    await pane.shows(/❯\srun the tests/);
    const other = box.pane(await box.tmux('split-window', '-dhPF', '#D', '-t', pane.id, 'cat'));
    await box.tmux('set-option', '-w', '-t', pane.id, 'synchronize-panes', 'on');
    await box.tmux('copy-mode', '-t', pane.id);

    const { reply } = await box.json(['send', pane.id, 'one\ntwo', '--wait']);
    assert.is(reply, 'reply to: one\ntwo');
    assert.is(await other.format('#{cursor_x},#{cursor_y}'), '0,0');

    const own = { CLAUDE_CODE_SESSION_ID: pane.session().sessionId };
    assert.match((await box.run(['wait', 'main'], { env: own })).stderr, 'wait for itself');
    assert.is(await refusal(box, pane.id, 'x'.repeat(120_001)), 'too_large');
  }),
);

test(
  'send and wait drive Codex too',
  inSandbox(async (box) => {
    const pane = await codexForkOf(box, await codexThread(box), 'a');
    await sendsEveryText(box);
    await pane.write('my own thought');
    assert.is(await refusal(box, 'a', 'intruder'), 'half_written');
    await pane.keys('C-u');
    await pane.type('/model ');
    await pane.shows(/› \d\. /);
    assert.ok(['no_prompt', 'waiting'].includes(await refusal(box, 'a', '1')));
  }),
);

test.run();
