import fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { inspector, withTools } from '../../scripts/lib/system/inspect.ts';
import { testWith } from '../support/needs.ts';
import { until } from '../support/poll.ts';

const cwd = join(fs.realpathSync(homedir()), 'a folder');
const file = join(cwd, 'open.lock');
fs.mkdirSync(cwd);

for (const [name, system] of Object.entries({ lsof: withTools, 'this system': inspector })) {
  (system === withTools ? testWith('lsof', 'ps') : test)(
    `${name}: a program below a root is found, with its folder and open files`,
    async () => {
      const shell = execa('/bin/sh', ['-c', 'cat 7>open.lock; true'], { cwd });
      try {
        const { pid, root } = await until(() => system.find('cat', [shell.pid])[0]);
        const held = system.openFiles([pid]).get(pid);
        assert.equal([root, held.cwd, held.files.includes(file)], [shell.pid, cwd, true]);
      } finally {
        shell.stdin.end();
        await shell;
      }
    },
  );
}

test.run();
