import { join } from 'node:path';
import { git, tryGit } from '../run.ts';
import { type Files, unseenFor } from '../shadow/files.ts';
import type { Side } from '../sides.ts';

/** A side's submodules that hold changes or commits of their own. */
export async function changedSubmodules(
  { repository, removed }: Side,
  files: Files,
): Promise<string[]> {
  const changed: string[] = [];
  for (const path of removed ? [] : unseenFor(files, 'submodule')) {
    const folder = join(repository.root, path);
    const elsewhere = ['--not', '--remotes', '--tags', ...(await clonedAt(folder))];
    const holdsWork =
      (await git(folder, ['--no-optional-locks', 'status', '--porcelain', '-unormal'])) ||
      (await git(folder, ['rev-list', '-1', '--all', ...elsewhere]));
    if (holdsWork) changed.push(path);
  }
  return changed;
}

// A submodule is often on no branch, and then only the log of its HEAD says where it began.
async function clonedAt(folder: string): Promise<string[]> {
  const { output } = await tryGit(folder, ['rev-list', '--walk-reflogs', 'HEAD']);
  return output.split('\n').filter(Boolean).slice(-1);
}
