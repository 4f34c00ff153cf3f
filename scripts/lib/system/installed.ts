import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { dataPath } from './paths.ts';
import { shellQuote } from './text.ts';

export const programFolder = (): string => dataPath('program');

export const launcher = (): string => join(programFolder(), 'bin/forkmux');

/** A file of the program as a shell word that also holds on another machine with these dotfiles. */
export function programWord(file: string): string {
  const path = join(programFolder(), file);
  const underHome = relative(homedir(), path);
  return underHome.startsWith('..') ? shellQuote(path) : `"$HOME"/${shellQuote(underHome)}`;
}

export const launcherWord = (): string => programWord('bin/forkmux');
