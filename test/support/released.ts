import fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { root } from './sandbox.ts';

/** The first release: version 1 of every store, and the interface that programs are written against. */
const RELEASE = 'e52e40c';

/** Builds that commit from the history, with its own packages, in the test's home. Gives its `dist`. */
export async function buildRelease() {
  const cwd = fs.mkdtempSync(join(homedir(), 'release-'));
  await execa('git', ['archive', RELEASE], { cwd: root }).pipe('tar', ['-x'], { cwd });
  await execa('npm', ['ci', '--ignore-scripts'], { cwd });
  await execa('npm', ['run', 'build'], { cwd });
  return join(cwd, 'dist');
}
