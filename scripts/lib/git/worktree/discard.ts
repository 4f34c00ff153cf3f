import { existsSync, rmSync } from 'node:fs';
import * as v from 'valibot';
import { readLedger, updateWorktree, versionOf, type Worktree, worktreeAt } from '../ledger.ts';
import { type Outcome, tryInGitFolder } from '../run.ts';
import { forgetFolder } from '../shadow/capture.ts';
import { asideOf, moveInto } from './ignored.ts';

/** The rest of a worktree's removal, once its folder has been renamed to `trashOf` it. */
export interface Discard {
  path: string;
  /** What no tree holds, and is put aside. */
  aside: string[];
  /** It had unmerged work. */
  discarded: boolean;
}

export const DISCARD = v.object({
  path: v.string(),
  aside: v.array(v.string()),
  discarded: v.boolean(),
});

/** A half-deleted folder would pass for work that deletes files, so it leaves its place in one step. */
export const trashOf = (worktree: string): string => `${worktree}~removed`;

export async function discardWorktree({ path, aside, discarded }: Discard): Promise<void> {
  const worktree = worktreeAt(path);
  // The removal was cut short before it began, and the worktree may have been used since.
  if (!worktree || existsSync(path)) return;
  for (const each of aside) moveInto(trashOf(path), asideOf(path), each);
  await deleteFolder(worktree);
  rmSync(trashOf(path), { recursive: true, force: true, maxRetries: 3 });
  await deleteIdleBranch(worktree);
  await updateWorktree(path, {
    removed_at: new Date().toISOString(),
    discarded: discarded || undefined,
  });
}

/** Not `git worktree prune`, which would also forget the user's worktrees on unmounted disks. */
export async function deleteFolder({ path, common }: Worktree): Promise<void> {
  rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  forgetFolder(common, path);
  await tryInGitFolder(common, ['worktree', 'remove', '--force', path]);
}

/** Deletes the branch unless it holds commits that no other branch has. Says whether it is gone. */
export async function deleteIdleBranch({
  common,
  branch,
  head,
  landed,
}: Worktree): Promise<boolean> {
  const run = (...args: string[]): Promise<Outcome> => tryInGitFolder(common, args);
  const ref = `refs/heads/${branch}`;
  if ((await run('rev-parse', '--verify', ref)).status !== 0) return true;
  const done = [head, versionOf(readLedger(), landed)?.commit].filter(
    (commit) => commit !== undefined,
  );
  const others = [`--exclude=${branch}`, '--branches', ...done];
  const own = await run('rev-list', '-1', ref, '--not', ...others, '--');
  return own.status === 0 && !own.output && (await run('branch', '-D', branch)).status === 0;
}
