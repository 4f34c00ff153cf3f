import fs from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { inSandbox, root } from '../support/sandbox.ts';

const clone = join(homedir(), 'clone');
const npm = (words, cwd = homedir()) =>
  execa('npm', ['--no-audit', '--no-fund', ...words], { cwd });

// A repository of the files as they are now, with no build and no dependencies.
test.before(async () => {
  const { stdout } = await execa('git', ['ls-files', '-zco', '--exclude-standard'], { cwd: root });
  for (const file of stdout.split('\0').filter((file) => file && fs.existsSync(join(root, file)))) {
    fs.cpSync(join(root, file), join(clone, file));
  }
  const git = (...words) =>
    execa('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...words], {
      cwd: clone,
    });
  await git('init');
  await git('add', '.');
  await git('commit', '-m', 'All');
});

/** Installs from `program`, removes the package that it came in, then forks and closes. */
async function mainJob(box, program, folder) {
  fs.rmSync(join(box.bin, 'forkmux'));
  const { exitCode, stderr } = await box.exec(program, ['install', '--yes']);
  assert.is(exitCode, 0, stderr);
  fs.rmSync(folder, { recursive: true });

  const parent = await box.claude();
  await parent.ask('the word is walrus');
  await parent.type('/fork-that try-go');
  const run = async (name, ...words) =>
    JSON.parse((await box.exec(join(box.home, '.local/bin', name), [...words, '--json'])).stdout);
  await parent.shows(/Forked/);
  const fork = await box.pane((await run('fork-queue'))[1].pane_id).ready();
  assert.is(box.model.requests.length, 1);
  assert.match((await fork.ask('which word?')).text, 'the word is walrus');
  await fork.type('/fork-off');
  await parent.until(async () => !(await fork.exists()));
  assert.match((await run('forkmux', 'detect', 'walrus'))[0].snippet, 'walrus');
}

/** Compiles a program against the installed types, with none of our development packages at hand. */
async function typesHold(box, folder) {
  const file = box.write(
    join(folder, 'program.mts'),
    `import { detect, queue, that } from 'forkmux';
     export const pane: string | null = (await that({ name: 'a', mode: 'pane' })).pane_id;
     export const current: boolean = (await queue())[0]!.current;
     export const score: number = (await detect({ query: 'a' }))[0]!.score;
     // @ts-expect-error
     await that({ name: 'a', mode: 'tab' });`,
  );
  const tsc = [join(root, 'node_modules/typescript/bin/tsc'), '--strict', '--noEmit'];
  const { stdout } = await box.exec('node', [...tsc, '--module', 'nodenext', file]);
  assert.is(stdout, '');
}

test(
  'a git URL, run as npx does, runs the main job after its cache has gone',
  inSandbox(async (box) => {
    const words = ['exec', '--yes', '--package', `git+file://${clone}`, '-c', 'command -v forkmux'];
    const { stdout: program } = await npm(words);
    await mainJob(box, program, dirname(dirname(dirname(program))));
  }),
);

test(
  'a packed tarball, installed globally, runs the main job',
  inSandbox(async (box) => {
    fs.symlinkSync(join(root, 'node_modules'), join(clone, 'node_modules'));
    const [{ filename, files }] = JSON.parse((await npm(['pack', '--json'], clone)).stdout);
    assert.equal(
      files.filter(({ path }) => /^(test|scripts|dist\/compiled)\//.test(path)),
      [],
    );
    const prefix = join(box.base, 'prefix');
    await npm(['install', '-g', '--prefix', prefix, '--omit=optional', join(clone, filename)]);
    await typesHold(box, join(prefix, 'lib'));
    await mainJob(box, join(prefix, 'bin/forkmux'), prefix);
  }),
);

test.run();
