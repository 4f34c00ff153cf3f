import { lstatSync, realpathSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { isFolder, unlessMissing } from '../system/files.ts';
import { isWithin } from '../system/paths.ts';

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
