import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { atEachStep, runWithFault } from './faults.ts';
import { inSandbox, root } from './sandbox.ts';

const PROGRAM = `
  const fs = require('node:fs');
  const { DatabaseSync } = require('@photostructure/sqlite');
  fs.writeFileSync('draft', 'abcd');
  fs.renameSync('draft', 'kept');
  new DatabaseSync(':memory:').exec('BEGIN; COMMIT');
  require('node:child_process').execFile('true', () => fs.promises.unlink('kept'));`;
const optionsIn = (box) => ({
  program: box.write('program.cjs', PROGRAM),
  env: { NODE_PATH: join(root, 'node_modules') },
});

test(
  'every kind of side effect is a step that can be killed',
  inSandbox(async (box) => {
    const hit = await atEachStep('SIGKILL', async (run) => {
      const { signal, struck } = await run(box, [], optionsIn(box));
      assert.is(signal, struck && 'SIGKILL');
    });
    assert.equal(hit, ['writeFile draft', 'rename kept', 'commit', 'run true', 'unlink kept']);
  }),
);

test(
  'a read-only disk takes nothing, and a full one half of the write',
  inSandbox(async (box) => {
    const draft = join(box.project, 'draft');
    const run = (fault) => runWithFault(box, [], { ...optionsIn(box), fault });
    assert.match((await run('EROFS')).stderr, 'EROFS');
    assert.not(existsSync(draft));
    assert.match((await run('ENOSPC')).stderr, 'ENOSPC');
    assert.is(readFileSync(draft, 'utf8'), 'ab');
  }),
);

test.run();
