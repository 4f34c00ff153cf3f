import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import {
  codexNamed,
  codexPane,
  codexThread,
  setUpCodex,
  startCodex,
  stopDaemon,
  turnOf,
} from '../../support/codex.ts';
import { until } from '../../support/poll.ts';
import { inSandbox } from '../../support/sandbox.ts';
import { nodeNamed } from '../../support/scene.ts';
import { pastConversation } from '../../support/stand-in.ts';

async function finding(box, check, env) {
  const findings = JSON.parse((await box.run(['doctor', '--json'], { env })).stdout);
  const { status, detail, cure = '' } = findings.find(({ name }) => name === check);
  return `${status}: ${detail} ${cure}`;
}

test(
  "install adds to Codex only where it is, and uninstall leaves the user's own hooks and skills",
  inSandbox(async (box) => {
    const env = { FORKMUX_CODEX: 'no-such-codex' };
    await box.json(['install', '--yes'], { env });
    assert.not.ok(fs.existsSync(join(box.home, '.codex')));
    assert.match(await finding(box, 'Codex hooks', env), /^ok: no Codex/);

    const home = join(box.home, 'my codex');
    box.env.CODEX_HOME = home;
    const theirs = { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'echo mine' }] }] } };
    const hooks = box.write(join(home, 'hooks.json'), theirs);
    const skill = box.write(join(home, 'skills/merge/SKILL.md'), 'my own merge');
    assert.match(await finding(box, 'Codex skills'), /^warning: missing.*forkmux install/);
    await box.json(['install', '--yes']);
    assert.match(fs.readFileSync(hooks, 'utf8'), /echo mine[^]*hook codex/);
    assert.ok(fs.existsSync(join(home, 'skills/fork/SKILL.md')));
    assert.equal(
      (await box.json(['install', '--yes'])).map(({ action, path }) => [action, path]),
      [['keep', skill]],
    );
    const input = JSON.stringify({
      hook_event_name: 'UserPromptSubmit',
      session_id: 'x',
      cwd: box.project,
      prompt: '$merge a',
    });
    const launcher = join(box.home, '.local/share/forkmux/program/bin/forkmux');
    assert.is((await box.exec(launcher, ['hook', 'codex'], { input })).stdout, '');

    await box.json(['uninstall', '--yes']);
    assert.equal(JSON.parse(fs.readFileSync(hooks, 'utf8')), theirs);
    assert.equal(fs.readdirSync(join(home, 'skills'), { recursive: true }), [
      'merge',
      'merge/SKILL.md',
    ]);
  }),
);

test(
  'doctor says whether Codex runs the hooks, and whether it is too old',
  inSandbox(async (box) => {
    setUpCodex(box, 'features.hooks = false');
    await box.json(['install', '--yes']);
    assert.match(await finding(box, 'Codex hooks'), /^warning: turned off/);
    setUpCodex(box);
    assert.match(await finding(box, 'Codex hooks'), /^warning: not all trusted.*\/hooks/);
    const pane = await codexThread(box);
    assert.match(await finding(box, 'Codex hooks'), /^ok: installed and trusted/);
    assert.match(await pane.skill('$forking-hell'), box.model.requests[0].session);

    const FORKMUX_CODEX = box.write('old', '#!/bin/sh\necho codex-cli 0.40.0\n', 0o755);
    assert.match(await finding(box, 'codex', { FORKMUX_CODEX }), /^warning: 0\.40\.0 cannot/);
  }),
);

test(
  'with no hooks the model follows the skill: it reads in its sandbox, and forks once allowed out',
  inSandbox(async (box) => {
    setUpCodex(box);
    await box.json(['install', '--yes']);
    // Codex runs commands in a login shell, whose PATH could lead to another tmux.
    box.write('.profile', `PATH=${box.env.PATH}\n`);
    const pane = await startCodex(box, { args: ['--disable', 'hooks', '-m', 'gpt-other'] });
    await (await pane.ready()).ask('the secret word is kumquat');
    const follow =
      (words, more) =>
      ({ text }) => ({
        tool: 'exec_command',
        input: {
          cmd: `${text.match(/^ {4}\S+forkmux \w+/gm).at(-1)} ${words}`,
          yield_time_ms: 30_000,
          ...more,
        },
      });
    const ended = (name, step) => () =>
      box.model.requests.find(
        (sent) => sent.prompt.includes(`forkmux: ${name}`) && sent.step === step,
      );

    const id = pastConversation(box);
    box.model.on(/forkmux: attach/, follow(id), 'Done.');
    await pane.type(`$fork ${id}`);
    assert.match((await turnOf(box, pane, ended('attach', 1))).text, '=== 1 user\nan old question');

    const outside = { sandbox_permissions: 'require_escalated', justification: 'tmux' };
    box.model.on(/forkmux: that/, follow('a', outside), 'Done.');
    await pane.type('$fork-that a ');
    await pane.shows(/Yes, proceed/);
    await pane.choose(/Yes, proceed/);
    const { text } = await turnOf(box, pane, ended('that', 1));
    assert.match(text, 'Forked a from main', text.slice(-600));
    assert.match((await (await codexNamed(box, 'a')).ask('which word?')).text, 'kumquat');

    const fork = await codexNamed(box, 'a');
    box.model.on(/get out/, { tool: 'exec_command', input: { cmd: 'touch x', ...outside } });
    await fork.type('get out');
    await fork.until(async () => (await nodeNamed(box, 'a')).state === 'waiting');
  }),
);

test(
  "under Codex's shared daemon, each client's own thread is forked, beside its own pane",
  inSandbox(async (box) => {
    try {
      const first = await codexThread(box, { daemon: true, prompt: 'client one' });
      const second = await (await startCodex(box, { daemon: true })).ready();
      await second.ask('client two');
      await second.skill('$fork-that a --mode window');
      const fork = await codexNamed(box, 'a');
      assert.is(await fork.format('#{session_id}'), await second.format('#{session_id}'));
      assert.equal((await fork.ask('whose?')).text.match(/reply to: client \w+/g), [
        'reply to: client two',
      ]);

      const node = await box.json(['that', 'b', '--wait'], { env: { TMUX_PANE: first.id } });
      const { text } = await codexPane(box, node.pane_id).ask('whose?');
      assert.equal(text.match(/reply to: client \w+/g), ['reply to: client one']);

      const twin = await (await startCodex(box, { daemon: true })).ready();
      await twin.ask('client one');
      await twin.until(
        async () => (await twin.format('#{pane_title}')) === (await first.format('#{pane_title}')),
      );
      const refused = await box.run(['that', 'c', '--from', twin.id, '--json']);
      assert.is(JSON.parse(refused.stdout).error.code, 'no_conversation');
      await twin.skill('$fork-that c');
      assert.is((await nodeNamed(box, 'c')).parent, box.model.requests.at(-1).session);
    } finally {
      await stopDaemon(box);
    }
  }),
);

test(
  'under that daemon, a pane keeps its thread through its first turn and follows /fork',
  inSandbox(async (box) => {
    try {
      const pane = await codexThread(box, { daemon: true, prompt: '' });
      const inPane = async () =>
        (await box.json(['queue', '--from', pane.id])).find(({ current }) => current);
      const first = await until(() => inPane().catch(() => {}));
      const release = box.model.hold(/hello/, 'hi');
      const sending = box.json(['send', pane.id, 'hello there', '--wait']);
      await until(async () => (await box.json(['queue', '--all']))[0]?.title === 'hello there');
      release();
      assert.is((await sending).reply, 'hi');

      await pane.type('/fork');
      await pane.shows(/Thread forked from/);
      const { session } = await (await pane.ready()).ask('in its own fork');
      const { id, parent } = await until(() => inPane().catch(() => {}));
      assert.equal([id, parent], [session, first.id]);
    } finally {
      await stopDaemon(box);
    }
  }),
);

test.run();
