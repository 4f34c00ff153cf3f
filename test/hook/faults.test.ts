import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { askOnce } from '../../scripts/lib/agents/headless.ts';
import { runWithFault } from '../support/faults.ts';
import { refusalOf, treeFile } from '../support/forks.ts';
import { until } from '../support/poll.ts';
import { inSandbox, root } from '../support/sandbox.ts';
import { conversation } from '../support/scene.ts';
import { standIn } from '../support/stand-in.ts';

const HOOK = join(root, 'dist/hook.cjs');
const CONFIG = '.config/forkmux/config.json';
const GARBAGE = '\0\x1b[2J{"sessions": every-turn';

const eventOf = (box, id, more) =>
  JSON.stringify({
    hook_event_name: 'UserPromptSubmit',
    session_id: id,
    cwd: box.project,
    ...more,
  });
const hook = (box, input, options) => box.exec('node', [HOOK, 'claude'], { input, ...options });
const assertSilent = ({ exitCode, stdout, stderr }, what) =>
  assert.equal([exitCode, stdout, stderr], [0, '', ''], what);

/** A lock that stays fresh, so that whoever waits for it waits for the test to end. */
async function holdLock(box) {
  const lock = `${treeFile(box)}.lock`;
  // A worker of the first turn may still have it.
  await until(() => fs.mkdirSync(lock, { recursive: true }));
  const timer = setInterval(() => fs.utimesSync(lock, new Date(), new Date()), 500);
  return () => clearInterval(timer);
}

test(
  'the real client takes prompts while our files are garbage and the tree is locked',
  inSandbox(async (box) => {
    const pane = await conversation(box);
    for (const path of [CONFIG, '.claude/forks.json', '.claude/get-forked.conf'])
      box.write(path, GARBAGE);
    const release = await holdLock(box);
    try {
      await pane.ask('an ordinary prompt');
      await pane.ask('no, that is wrong, undo it');
    } finally {
      release();
    }

    assert.not.match(await pane.screen(), /hook|not working/i);
    fs.rmdirSync(`${treeFile(box)}.lock`);

    await pane.type('/fork-that a');
    await pane.shows(/config\.json:1:1/);
    await box.run(['queue']);
    assert.ok(fs.readdirSync(box.claudeHome).some((name) => name.includes('.corrupt-')));
  }),
);

test(
  'a hook is silent on input that it cannot use',
  inSandbox(async (box) => {
    const inputs = ['', GARBAGE, 'null', '{}', eventOf(box, 5, { prompt: 7 })];
    inputs.push(eventOf(box, 'id', { hook_event_name: 'NotYetInvented' }));
    for (const input of inputs) assertSilent(await hook(box, input), input);
  }),
);

test(
  'on a read-only disk a prompt goes through, and its letter waits for the next',
  inSandbox(async (box) => {
    const { id } = await box.json(['that', 'a', '--from', standIn(box)]);
    const input = eventOf(box, id, { prompt: 'hello' });
    const failed = await runWithFault(box, ['claude'], { program: HOOK, fault: 'EROFS', input });
    assert.ok(failed.struck);
    assertSilent(failed);
    assert.match((await hook(box, input)).stdout, 'additionalContext');
  }),
);

test(
  'a torn config is named and left alone, and forks can still be seen and closed',
  inSandbox(async (box) => {
    await box.json(['that', 'a', '--from', standIn(box)]);
    const path = box.write(CONFIG, '{\n  "mode": "win');
    assert.match(
      (await box.run(['that', 'b', '--from', 'a'])).stderr,
      /config\.json:2:\d+: .*Correct/,
    );
    assert.is(await refusalOf(box, ['config', 'set', 'mode', 'pane']), 'bad_json');
    assert.is((await box.json(['queue'])).length, 2);
    assert.is((await box.json(['off', 'a'])).name, 'a');
    assert.is(fs.readFileSync(path, 'utf8'), '{\n  "mode": "win');
  }),
);

test(
  'a question of our own to the client fires no hook of ours, even where hooks cannot be turned off',
  inSandbox(async (box) => {
    const id = standIn(box);
    await box.json(['install', '--yes']);
    const ask = (program, prompt) =>
      askOnce({ provider: 'claude', program, env: box.env, launch: { options: [] } }, prompt);
    const fired = join(box.base, 'fired');
    box.write('.local/share/forkmux/program/bin/forkmux', `#!/bin/sh\ntouch ${fired}\n`);
    await ask(join(box.bin, 'claude'), 'what is a kumquat');
    assert.ok(box.model.requests.some(({ prompt }) => prompt.includes('kumquat')));
    assert.not(fs.existsSync(fired));

    const input = eventOf(box, id, { prompt: '/fork-queue' });
    const alwaysHooks = box.write('client', `#!/bin/sh\nexec node ${HOOK} claude\n`, 0o755);
    assert.match((await box.exec(alwaysHooks, [], { input })).stdout, '"decision":"block"');
    assert.is(await ask(alwaysHooks, input), '');
  }),
);

test.run();
