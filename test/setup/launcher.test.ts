import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { inSandbox, root } from '../support/sandbox.ts';

/** Installs into a folder with an awkward name, and gives a way to run the prompt hook. */
async function installed(box) {
  const env = { XDG_DATA_HOME: join(box.home, `it's #(my) "$data"`) };
  await box.json(['install', '--yes'], { env });
  const program = join(env.XDG_DATA_HOME, 'forkmux/program');
  const { hooks } = JSON.parse(fs.readFileSync(join(box.claudeHome, 'settings.json'), 'utf8'));
  const input = JSON.stringify({
    hook_event_name: 'UserPromptSubmit',
    session_id: '11111111-1111-4111-8111-111111111111',
    cwd: box.project,
    prompt: '/forkmux:fork-queue --help',
  });
  const run = (command, more) =>
    box.exec('/bin/sh', ['-c', command], { input, all: true, env: { ...env, ...more } });
  return { program, run, hook: (more) => run(hooks.UserPromptSubmit[0].hooks[0].command, more) };
}

test(
  'a hook runs with no Node on PATH, and finds another when its own has gone',
  inSandbox(async (box) => {
    const { program, hook } = await installed(box);
    assert.match((await hook({ PATH: '/nowhere' })).stdout, 'Usage: /fork-queue');

    const memo = box.write(join(program, 'dist/compiled/node'), '/gone/bin/node\n');
    const old = box.write('old/node', '#!/bin/sh\necho\n', 0o755);
    fs.mkdirSync(join(box.home, '.nvm/versions/node/v22/bin'), { recursive: true });
    fs.symlinkSync(process.execPath, join(box.home, '.nvm/versions/node/v22/bin/node'));
    const { stdout } = await hook({ PATH: `${join(old, '..')}:/usr/bin:/bin` });
    assert.match(stdout, 'Usage: /fork-queue');
    assert.ok(fs.existsSync(fs.readFileSync(memo, 'utf8').trim()));
  }),
);

test(
  'a hook whose program has gone lets the prompt through in silence',
  inSandbox(async (box) => {
    const { program, hook } = await installed(box);
    for (const gone of [join(program, 'dist'), program]) {
      fs.rmSync(gone, { recursive: true });
      const { exitCode, all } = await hook();
      assert.equal([exitCode, all], [0, '']);
    }
  }),
);

test(
  "the plugin's hook stands down only while the installed one is there",
  inSandbox(async (box) => {
    const { run } = await installed(box);
    const { hooks } = JSON.parse(fs.readFileSync(join(root, 'hooks/hooks.json'), 'utf8'));
    const plugin = () =>
      run(hooks.UserPromptSubmit[0].hooks[0].command, { CLAUDE_PLUGIN_ROOT: root });
    assert.is((await plugin()).all, '');
    box.write('.claude/settings.json', '{}');
    assert.match((await plugin()).stdout, 'Usage: /fork-queue');
  }),
);

test.run();
