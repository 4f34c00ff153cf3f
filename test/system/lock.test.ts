import fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { execa } from 'execa';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { withLock } from '../../scripts/lib/system/lock.ts';
import { root } from '../support/sandbox.ts';

const fresh = () => join(fs.mkdtempSync(join(homedir(), 'lock-')), 'file');
const age = (path) => fs.utimesSync(path, 1, 1);

/** A program that has `withLock`, `saveFile`, `fs` and its first argument as `path`. */
function program(body) {
  const outfile = `${fresh()}.cjs`;
  const contents = `import fs from 'node:fs';
    import { withLock } from './scripts/lib/system/lock.ts';
    import { saveFile } from './scripts/lib/system/files.ts';
    const path = process.argv[2];
    ${body}`;
  const stdin = { contents, resolveDir: root };
  buildSync({ stdin, outfile, bundle: true, platform: 'node', logLevel: 'error' });
  return outfile;
}

test('50 writers, let go at once on a stale lock, lose no update, round after round', async () => {
  const path = fresh();
  const writer = program(`
    process.on('message', async () => {
      await withLock(path, async () => {
        const count = Number(fs.readFileSync(path, 'utf8'));
        await new Promise((done) => setTimeout(done, 2));
        fs.writeFileSync(path, String(count + 1));
      });
      process.send('done');
    });
    process.send('ready');`);
  fs.writeFileSync(path, '0');
  const writers = Array.from({ length: 50 }, () => execa('node', [writer, path], { ipc: true }));
  const answers = () => Promise.all(writers.map((each) => each.getOneMessage()));
  try {
    await answers();
    for (let round = 1; round <= 6; round++) {
      fs.mkdirSync(`${path}.lock`);
      age(`${path}.lock`);
      await Promise.all([answers(), ...writers.map((each) => each.sendMessage('go'))]);
      assert.is(fs.readFileSync(path, 'utf8'), String(round * 50));
    }
  } finally {
    for (const each of writers) each.kill();
    await Promise.allSettled(writers);
  }
});

test('a live lock is waited for, and then refused with its path', async () => {
  const path = fresh();
  const inner = () => withLock(path, assert.unreachable, { seconds: 0.1 });
  const error = await withLock(path, inner).catch((error) => error);
  assert.equal([error.code, error.message.includes(path)], ['locked', true]);
  assert.not(fs.existsSync(`${path}.lock`));
});

test('whatever a dead process left is taken over', async () => {
  const leftovers = [
    (lock) => fs.writeFileSync(lock, ''),
    (lock) => fs.mkdirSync(join(lock, 'stray'), { recursive: true }),
    (lock) => {
      const turn = lock.replace(/lock$/, 'takeover.lock');
      [lock, turn].forEach((folder) => fs.mkdirSync(folder));
      age(turn);
    },
  ];
  for (const leave of leftovers) {
    const path = fresh();
    leave(`${path}.lock`);
    age(`${path}.lock`);
    assert.is(await withLock(path, () => 'held', { seconds: 1 }), 'held');
    assert.equal(fs.readdirSync(join(path, '..')), []);
  }
});

test("a holder that lost its lock writes nothing, and leaves its successor's lock", async () => {
  const path = fresh();
  const stalled = program(`
    withLock(path, (lock) => {
      fs.rmdirSync(path + '.lock');
      fs.mkdirSync(path + '.lock');
      lock.assertHeld();
    }).catch((error) => console.log(error.code));`);
  assert.is((await execa('node', [stalled, path])).stdout, 'lock_lost');
  assert.ok(fs.existsSync(`${path}.lock`));
});

test('a save that the system cuts short leaves the file as it was', async () => {
  const path = fresh();
  fs.writeFileSync(path, 'mine');
  const saver = program(`process.on('SIGXFSZ', () => {}); saveFile(path, 'x'.repeat(100_000));`);
  const limited = ['-c', 'ulimit -f 8; exec node "$@"', 'sh', saver, path];
  const { stderr } = await execa('sh', limited, { reject: false });
  assert.is(fs.readFileSync(path, 'utf8').slice(0, 10), 'mine');
  assert.match(stderr, 'EFBIG');
  assert.equal(fs.readdirSync(join(path, '..')), ['file']);
});

test.run();
