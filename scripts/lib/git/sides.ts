import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { isFolder } from '../system/files.ts';
import { readLedger, storedIn, tipOf, type Worktree, worktreeAt } from './ledger.ts';
import { findRepository, type Repository } from './repository.ts';
import { captureWhole, lastCapture } from './shadow/capture.ts';
import { filledFrom } from './shadow/edits.ts';
import type { Files } from './shadow/files.ts';
import { inShadow } from './shadow/filters.ts';

/** Where a conversation's files are: on disk, or in the last version of a removed worktree. */
export interface Side {
  root: string;
  common: string;
  /** Its own folder or, once that is removed, another of the same repository. */
  repository: Repository;
  removed?: Worktree;
}

/** Undefined outside git. */
export async function sideAt(cwd: string, ledger = readLedger()): Promise<Side | undefined> {
  const worktree = worktreeAt(cwd, ledger);
  if (worktree && !existsSync(worktree.path)) {
    const { path: root, common } = worktree;
    const repository = tipOf(ledger, root)?.tree && (await repositoryOf(worktree));
    return repository ? { root, common, repository, removed: worktree } : undefined;
  }
  const repository = await findRepository(worktree?.path ?? cwd);
  return repository && sideOf(repository);
}

export const sideOf = (repository: Repository): Side => ({
  root: repository.root,
  common: repository.common,
  repository,
});

/** A folder of the repository that a worktree came from, which need not exist itself. */
export async function repositoryOf({ origin, common }: Worktree): Promise<Repository | undefined> {
  const found = await findRepository(isFolder(origin) ? origin : dirname(common));
  return found?.common === common ? found : undefined;
}

/** A side's files now, large ones too. */
export async function filesOf({ root, common, repository, removed }: Side): Promise<Files> {
  if (!removed) return captureWhole(repository);
  const files = await inShadow(repository, storedIn(tipOf(readLedger(), root))!);
  // Where somebody else deleted the folder, its last checkpoint is later than its last version.
  const last = lastCapture(common, root);
  return last ? filledFrom(files, last) : files;
}
