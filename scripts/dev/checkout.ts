import { join } from 'node:path';
import { execa } from 'execa';
import { packageRoot } from '../lib/system/paths.ts';

/** Runs a program on this terminal, and ends this script if it fails. */
export async function step(program: string, ...words: string[]): Promise<void> {
  const { exitCode } = await execa(program, words, { stdio: 'inherit', reject: false });
  if (exitCode !== 0) process.exit(exitCode ?? 1);
}

export const inCheckout = (path: string): string => join(packageRoot, path);

export const build = (): Promise<void> =>
  step('npm', 'run', '-s', '--prefix', packageRoot, 'build');

/** Runs a command of the checkout's own build. */
export const forkmux = (...words: string[]): Promise<void> =>
  step(process.execPath, inCheckout('dist/forkmux.cjs'), ...words);
