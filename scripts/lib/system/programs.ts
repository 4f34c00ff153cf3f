import { spawn } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { userPath } from './paths.ts';
import { oneLine } from './text.ts';

/** The absolute path of a program, given by its name on `searchPath` or by a path. */
export function findProgram(name: string, searchPath = process.env.PATH ?? ''): string | undefined {
  const places = name.includes('/')
    ? [name]
    : searchPath.split(delimiter).map((folder) => join(folder, name));
  return places.map((path) => userPath(path)).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export async function programVersion(program: string, option = '--version'): Promise<string> {
  const answer = await askProgram(program, option);
  return /\d+\.\d[\w.]*/.exec(answer)?.[0] ?? oneLine(answer);
}

/** What a program prints when it is given one option, such as `--help`. */
export async function askProgram(program: string, option: string): Promise<string> {
  const { stdout, stderr, failed } = await execa(program, [option], {
    reject: false,
    stdin: 'ignore',
    timeout: 30_000,
  });
  if (!failed) return stdout;
  throw new Error(`${program} ${option} failed: ${oneLine(stderr) || 'no output'}. Reinstall it.`);
}

export const isBefore = (version: string, least: string): boolean =>
  version.localeCompare(least, 'en', { numeric: true }) < 0;

/**
 * Whether it is sure that nothing in these folders has changed since `mark` was written. `find`
 * compares thousands of files in a fifth of the time that it takes to list them here.
 */
export function isUnchangedSince(mark: string, folders: string[]): Promise<boolean> {
  // With `+`, a command that fails makes `find` fail. That spares setting up a pipe.
  const test = ['-cnewer', mark, '-exec', 'false', '{}', '+'];
  return new Promise((answer) => {
    spawn('find', ['-L', ...folders, ...test], { stdio: 'ignore' })
      .on('error', () => answer(false))
      .on('exit', (status) => answer(status === 0));
  });
}
