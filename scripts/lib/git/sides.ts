import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { isFolder } from '../system/files.ts';
import { type Ledger, readLedger, storedIn, tipOf, type Worktree, worktreeAt } from './ledger.ts';
import { findRepository, hasObject, type Repository } from './repository.ts';
import { tryGit } from './run.ts';
import { captureWhole, lastCapture } from './shadow/capture.ts';
import { filledFrom } from './shadow/edits.ts';
import type { Files } from './shadow/files.ts';
import { inShadow } from './shadow/filters.ts';
import { editsBetween } from './shadow/trees.ts';
import { following } from './work/follow.ts';

/** Where a conversation's files are: on disk, or in the last version of a removed worktree. */
export interface Side {
  root: string;
  common: string;
  /** Its own folder or, once that is removed, another of the same repository. */
  repository: Repository;
  /** The commit that it is on. Undefined before the first. */
  head: string | undefined;
  removed?: Worktree;
  /** Its files, where they are known and need no new look. */
  seen?: Files;
}

/** Undefined outside git. */
export async function sideAt(cwd: string, ledger = readLedger()): Promise<Side | undefined> {
  const worktree = worktreeAt(cwd, ledger);
  if (worktree && !existsSync(worktree.path)) return absentSide(worktree, ledger);
  const repository = await findRepository(worktree?.path ?? cwd);
  return repository && sideOf(repository);
}

export const sideOf = (repository: Repository): Side => ({
  root: repository.root,
  common: repository.common,
  repository,
  head: repository.head,
});

/** A folder of the repository that a worktree came from, which need not exist itself. */
export async function repositoryOf({ origin, common }: Worktree): Promise<Repository | undefined> {
  const found = await findRepository(isFolder(origin) ? origin : dirname(common));
  return found?.common === common ? found : undefined;
}

/** A side's files now, large ones too. */
export async function filesOf({
  root,
  common,
  repository,
  head,
  removed,
  seen,
}: Side): Promise<Files> {
  if (!removed) return seen ?? captureWhole(repository);
  const tip = tipOf(readLedger(), root)!;
  const stored = await inShadow(repository, storedIn(tip)!);
  // Where somebody else deleted the folder, its last checkpoint is later than its last version.
  const last = lastCapture(common, root);
  const files = last ? await filledFrom(stored, last) : stored;
  // Its branch may have gone on since. The first release did not note where that was.
  const from = last?.head ?? tip.commit ?? (removed.removed_at ? undefined : removed.head);
  if (!from || !head || from === head || !(await hasObject(repository.root, from))) return files;
  return following(repository, files, {
    from,
    moves: await editsBetween(repository.root, from, head),
  });
}

async function absentSide(worktree: Worktree, ledger: Ledger): Promise<Side | undefined> {
  const { path: root, common, branch, removed_at } = worktree;
  const tip = tipOf(ledger, root);
  const repository = tip?.tree && (await repositoryOf(worktree));
  if (!repository) return undefined;
  const ref = `refs/heads/${branch}`;
  const { output } = await tryGit(repository.root, [
    'for-each-ref',
    '--format=%(objectname) %(worktreepath)',
    ref,
  ]);
  const [, onBranch, folder] = output.match(/^(\w+) (.*)$/s) ?? [];
  // git worktree move takes the branch along. Where the user has only checked it out, it has not moved.
  const moved = folder && !removed_at && folder !== root ? await findRepository(folder) : undefined;
  if (moved && basename(moved.gitDir).startsWith(basename(root)) && moved.gitDir !== common)
    return { ...sideOf(moved), root };
  const last = lastCapture(common, root)?.head ?? tip.commit ?? worktree.head;
  const head = onBranch ?? (last && (await hasObject(repository.root, last)) ? last : undefined);
  return { root, common, repository, head, removed: worktree };
}
