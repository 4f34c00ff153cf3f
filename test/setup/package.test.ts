import { homedir } from 'node:os';
import { join } from 'node:path';
import { test } from 'uvu';
import { onMachine, TOOLCHAINS } from '../installs/machine.ts';
import { WAYS } from '../installs/ways.ts';

// This way builds, packs and installs in one, on the strictest npm. `test:installs` has the others.
test(
  'a git URL, installed by npm 12, gives a program and a library that run the main job',
  onMachine(TOOLCHAINS[12], join(homedir(), 'npm'), WAYS['git-global']),
);

test.run();
