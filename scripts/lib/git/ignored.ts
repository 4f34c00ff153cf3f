import { renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { filesUnder, makeFolder } from '../system/files.ts';
import { isLinkedFolder, statOf } from './disk.ts';
import { fields, git } from './run.ts';

/** Past this, an ignored file or folder is taken for dependencies or build output. */
const MOST_BYTES = 10_000_000;

/** An ignored file or folder that has appeared or changed in a worktree. */
export interface Ignored {
  path: string;
  /** Too large to put aside when the worktree is removed. */
  large: boolean;
}

export async function ignoredSince(root: string, time: number): Promise<Ignored[]> {
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const paths = fields(await git(root, args)).map((path) => path.replace(/\/$/, ''));
  // git also lists a folder that only holds ignored files, beside those files.
  const innermost = paths.filter((path, at) => !paths[at + 1]?.startsWith(`${path}/`));
  return innermost.flatMap((path) => {
    let [bytes, changed] = [0, false];
    for (const file of filesUnder(root, path)) {
      bytes += statOf(root, file)?.size ?? 0;
      changed ||= changedSince(root, file, time);
      if (changed && bytes > MOST_BYTES) break;
    }
    return changed ? [{ path, large: bytes > MOST_BYTES }] : [];
  });
}

export const changedSince = (root: string, path: string, time: number): boolean =>
  Math.floor(statOf(root, path)?.ctimeMs ?? 0) >= time && !isLinkedFolder(root, path);

/** Where the ignored files of a removed worktree wait. No fork's name has a tilde. */
export const asideOf = (worktree: string): string => `${worktree}~ignored`;

/** Moves those files from one folder to the same places in another. */
export function moveFiles(from: string, to: string, paths: string[]): void {
  for (const file of paths.flatMap((path) => [...filesUnder(from, path)])) {
    makeFolder(dirname(join(to, file)));
    renameSync(join(from, file), join(to, file));
  }
}

export function takeBackIgnored(worktree: string): void {
  moveFiles(asideOf(worktree), worktree, ['']);
  rmSync(asideOf(worktree), { recursive: true, force: true });
}
