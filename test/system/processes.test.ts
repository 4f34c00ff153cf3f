import fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ancestry, fromPs, processes } from '../../scripts/lib/system/processes.ts';
import { testWith } from '../support/needs.ts';
import { until } from '../support/poll.ts';
import { applePs } from '../support/sandbox.ts';

if (process.platform === 'linux') {
  fs.symlinkSync(applePs, join(homedir(), 'ps'));
  process.env.PATH = `${homedir()}:${process.env.PATH}`;
}

const script = join(homedir(), 'idle.cjs');
fs.writeFileSync(script, 'process.send("up"); process.stdin.resume()');

async function withProcess(args, env, use) {
  const child = execa(process.execPath, [script, ...args], { env, ipc: true, reject: false });
  try {
    await child.getOneMessage();
    await use(child.pid);
  } finally {
    child.kill('SIGKILL');
    await child;
  }
  return child.pid;
}

for (const [name, system] of Object.entries({ ps: fromPs, 'this system': processes })) {
  const testOn = system === fromPs ? testWith('ps') : test;
  testOn(`${name}: a process has a parent and a start, can be suspended, and ends`, async () => {
    const pid = await withProcess([], {}, async (pid) => {
      const { start, ...info } = system.info(pid);
      assert.equal(info, { parent: process.pid, suspended: false });
      assert.equal([...ancestry(pid)].slice(0, 2), [pid, process.pid]);
      process.kill(pid, 'SIGSTOP');
      await until(() => system.info(pid).suspended);
      process.env.TZ = process.env.TZ === 'JST-9' ? 'EST5' : 'JST-9';
      assert.is(system.info(pid).start, start, 'callers in other time zones name it alike');
    });
    for (const ask of [system.info, system.argv, system.environment])
      assert.is(ask(pid), undefined);
  });

  testOn(`${name}: options and variables keep their spaces, signs and letters`, async () => {
    const args = [
      '--model',
      'opus',
      '-c',
      '--say',
      'día - 漢',
      '--settings={"a": "ls -l"}',
      '--disallowedTools',
      'Bash(rm -rf *)',
      '--',
      'fix it',
    ];
    const env = {
      SPACED: 'one two',
      EMPTY: '',
      SIGNS: 'a=b:c',
      LONG: 'x'.repeat(9000),
      LINES: 'a\nb',
    };
    await withProcess(args, env, (pid) => {
      assert.equal(system.argv(pid).slice(-args.length), args);
      const found = system.environment(pid);
      for (const [key, value] of Object.entries(env)) assert.is(found[key], value, key);
    });
  });
}

test.run();
