import { lstatSync, realpathSync, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { bestEffort } from '../system/errors.ts';
import { isFolder, namesIn, unlessMissing } from '../system/files.ts';
import { isWithin } from '../system/paths.ts';

/** Clocks of files, hooks and transcripts differ by this much. */
export const CLOCK_MS = 20;

export const statOf = (root: string, path: string): Stats | undefined =>
  unlessMissing(() => lstatSync(join(root, path)));

/** The folders above a path in a repository, nearest first. */
export function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === '.' ? [] : [folder, ...foldersAbove(folder)];
}

/** Whether git would see a file or link there, which it does not behind a linked folder. */
export function isFileAt(root: string, path: string): boolean {
  const stats = statOf(root, path);
  if (!stats?.isFile() && !stats?.isSymbolicLink()) return false;
  return foldersAbove(path).every((folder) => statOf(root, folder)?.isDirectory());
}

/** A link to a folder elsewhere, such as a shared node_modules, is set-up and not work. */
export function isLinkedFolder(root: string, path: string): boolean {
  if (!statOf(root, path)?.isSymbolicLink()) return false;
  try {
    return isFolder(join(root, path)) && !isWithin(root, realpathSync(join(root, path)));
  } catch {
    return false; // A loop, or a target that this user may not see.
  }
}

/** When a file last changed. For one that is gone, when the folder that had it did. */
export function changeTimeOf(root: string, path: string): number {
  const timeOf = (each: string): number | undefined =>
    bestEffort(() => statOf(root, each))?.ctimeMs;
  return Math.floor(timeOf(path) ?? (path === '.' ? 0 : changeTimeOf(root, dirname(path))));
}

/** Gives a test of whether a path is on disk in exactly that case. It reads each folder once. */
export function spellingTest(root: string): (path: string) => boolean {
  const listed = new Map<string, Set<string>>();
  const has = (folder: string, name: string): boolean => {
    if (!listed.has(folder))
      listed.set(folder, new Set(namesIn(join(root, folder)).map((each) => each.normalize())));
    return listed.get(folder)!.has(name.normalize());
  };
  return (path) =>
    [path, ...foldersAbove(path)].every((each) => has(dirname(each), basename(each)));
}

/** The writer's new content waits under such a name until it takes a file's place. */
export const draftName = (id: string, number: number): string => `.forkmux-${id}-${number}.draft`;

export const isDraftName = (path: string): boolean => /(^|\/)\.forkmux-[\w-]+\.draft$/.test(path);

export const nearestFolder = (path: string): string =>
  isFolder(path) || dirname(path) === path ? path : nearestFolder(dirname(path));
