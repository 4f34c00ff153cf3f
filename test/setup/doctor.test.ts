import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { inSandbox } from '../support/sandbox.ts';

async function examine(box, env) {
  const { exitCode, stdout } = await box.run(['doctor', '--json'], { env });
  const findings = JSON.parse(stdout).map(({ name, status, detail, cure = '' }) => [
    name,
    `${status}: ${detail} ${cure}`,
  ]);
  return { exitCode, ...Object.fromEntries(findings) };
}

test(
  'passes a sound set-up, knows the conversation, and names a stale fork',
  inSandbox(async (box) => {
    assert.match((await examine(box)).hooks, /^failed.*forkmux install/);
    await box.json(['install', '--yes']);
    const sound = await examine(box, { PATH: `${box.env.PATH}:${box.home}/.local/bin` });
    assert.is(sound.exitCode, 0);
    assert.equal(
      Object.entries(sound).filter(
        ([name, found]) => name !== 'hnswlib-node' && /^(warning|failed)/.test(found),
      ),
      [],
    );

    const pane = await box.claude();
    await pane.ask('hello');
    const fork = await box.json(['that', 'lost', '--from', pane.id, '--wait']);
    await box.tmux('kill-pane', '-t', fork.pane_id);
    await pane.until(async () => /^warning.*lost.*checkout/.test((await examine(box)).forks));
    await pane.type('/forking-hell');
    await pane.shows(new RegExp(`conversation +main, ${pane.session().sessionId}, in pane`));
    assert.is(box.model.requests.length, 1);
  }),
);

test(
  'names each broken file with its cure, and goes on',
  inSandbox(async (box) => {
    await box.json(['install', '--yes']);
    fs.rmSync(join(box.claudeHome, 'commands/fork-that.md'));
    box.write(join(box.project, '.claude/settings.local.json'), { disableAllHooks: true });
    box.write('.config/forkmux/config.json', '{"mode": "tab"}');
    box.write('.claude/forks.json', '{"sessions": {');
    const found = await examine(box);
    assert.is(found.exitCode, 1);
    assert.match(found.commands, /^failed: missing: .*fork-that\.md.*forkmux install/);
    assert.match(found.hooks, /^warning.*disableAllHooks.*settings\.local\.json/);
    assert.match(found.config, /^failed.*config\.json:1:2.*one of session/);
    assert.match(found['state file'], /^warning.*corrupt/);
    assert.match(found.tmux, /^ok/);
  }),
);

test(
  'says what an old Claude Code, tmux or git cannot do',
  inSandbox(async (box) => {
    const old = (name, answer) => box.write(`old/${name}`, `#!/bin/sh\necho '${answer}'\n`, 0o755);
    const env = { PATH: `${box.home}/old:${box.env.PATH}` };
    old('tmux', 'tmux 3.0a');
    old('git', 'git version 2.9.5');
    old('claude', '2.0.14 (Claude Code) --fork-session --session-id');
    const found = await examine(box, env);
    assert.match(found.tmux, /^failed: 3\.0a cannot .*popup.*3\.2/);
    assert.match(found.git, /^warning: 2\.9\.5 cannot merge/);
    assert.match(
      found.claude,
      /^failed: 2\.0\.14 cannot be forked: it has no --name.*claude update/,
    );
    old('claude', '2.1.99 (Claude Code) --fork-session --session-id --name');
    assert.match((await examine(box, env)).claude, /^warning: 2\.1\.99 does not tell/);
    old('claude', '2.1.191 (Claude Code) --fork-session --session-id --name');
    assert.match((await examine(box, env)).claude, /^warning: 2\.1\.191 is older than 2\.1\.340/);
  }),
);

test.run();
