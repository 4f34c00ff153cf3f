import fs from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { refusalOf } from '../support/forks.ts';
import { inSandbox, root } from '../support/sandbox.ts';

/** It says back each line, and keeps its conversation and its pid in ~/.parrot. */
const CLIENT = `#!/bin/sh
mkdir -p ~/.parrot/open ~/.parrot/talks
printf '%s\\n%s\\n' "$1" "$PWD" >~/.parrot/open/$$
cut -d'"' -f12 ~/.parrot/talks/$1.jsonl 2>/dev/null
while printf 'parrot> ' && read -r said; do
  printf '{"cwd":"%s","at":"%s","said":"%s"}\\n' "$PWD" "$(date -u +%FT%TZ)" "$said" >>~/.parrot/talks/$1.jsonl
  echo "squawk: $said"
done
`;

/** Builds a copy of forkmux that differs by one new folder and by the agent's registration. */
async function buildWithParrot(box) {
  const copy = join(box.base, 'forkmux');
  const { stdout } = await execa('git', ['ls-files', '-zco', '--exclude-standard', ':!test'], {
    cwd: root,
  });
  for (const file of stdout.split('\0').filter((file) => file && fs.existsSync(join(root, file))))
    fs.cpSync(join(root, file), join(copy, file));
  fs.symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'));

  const agent = fs.readFileSync(new URL('parrot.ts', import.meta.url), 'utf8');
  box.write(
    join(copy, 'scripts/lib/agents/parrot/agent.ts'),
    agent.replaceAll('../../scripts/lib/', '../../'),
  );
  const registry = join(copy, 'scripts/lib/agents/registry.ts');
  const registered = fs
    .readFileSync(registry, 'utf8')
    .replace(/(const AGENTS.*) \}/, '$1, parrot }');
  box.write(registry, `import { parrot } from './parrot/agent.ts';\n${registered}`);

  await box.exec('node', ['--import', 'tsx', 'scripts/dev/build.ts'], { cwd: copy, reject: true });
  return async (args, options) => {
    const { stdout, stderr, failed } = await box.exec(
      'node',
      [join(copy, 'dist/forkmux.cjs'), ...args, '--json'],
      options,
    );
    assert.not(failed && args[0] !== 'doctor', stdout + stderr);
    return JSON.parse(stdout);
  };
}

test(
  'a third agent is installed, forked, listed and searched, with no edit but its registration',
  inSandbox(async (box) => {
    const forkmux = await buildWithParrot(box);
    box.write(join(box.bin, 'parrot'), CLIENT, 0o755);
    await forkmux(['install', '--yes']);
    const findings = (await forkmux(['doctor'])).filter(({ name }) => /parrot/i.test(name));
    assert.equal(
      findings.map(({ detail }) => detail),
      ['squawks', 'up to date'],
    );

    const parent = await box.open(['parrot', 'polly-1']);
    await parent.shows(/parrot>/);
    await parent.type('a cracker please');
    await parent.shows(/squawk: a cracker/);
    const node = await forkmux(['that', 'echo', '--wait'], { env: { PARROT_ID: 'polly-1' } });
    const fork = box.pane(node.pane_id);
    await fork.shows(/^a cracker please/);
    await fork.type('sunflower seeds');
    await fork.shows(/squawk: sunflower/);

    const tree = async (run) =>
      (await run(['queue', '--all'])).map(({ name, provider }) => [name, provider]);
    assert.equal(await tree(forkmux), [
      ['main', 'parrot'],
      ['echo', 'parrot'],
    ]);
    assert.equal(
      (await forkmux(['sessions'])).map(({ id }) => id).sort(),
      ['polly-1', node.id].sort(),
    );
    assert.is((await forkmux(['list', '--agent', 'parrot'])).length, 2);
    assert.is((await forkmux(['detect', 'sunflower', '--keyword']))[0].id, node.id);

    const carried = await forkmux(['to', '1', '--agent', 'claude', '--name', 'carried', '--wait']);
    const { text } = await box.pane(carried.pane_id).ask('what was it?');
    assert.match(text, /a cracker please[^]*sunflower seeds/);

    // A release without that agent keeps its nodes as they are, and says why it cannot fork them.
    await box.json(['off', 'carried']);
    assert.equal((await tree(box.json)).slice(0, 2), [
      ['main', 'parrot'],
      ['echo', 'parrot'],
    ]);
    assert.is(await refusalOf(box, ['that', 'b', '--from', 'echo']), 'unknown_agent');
  }),
);

test.run();
