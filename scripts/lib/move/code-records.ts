import { existsSync } from 'node:fs';
import { readLedger, updateLedger } from '../git/ledger.ts';
import { readSnapshots, updateSnapshots } from '../git/snapshots.ts';
import { repairWorktree } from '../git/worktree.ts';
import { readMerges, updateMerges } from '../merge/records.ts';
import { isWithin } from '../system/paths.ts';

/**
 * Makes snapshots, worktrees and merges follow the conversations `ids` from one folder to another.
 * What lies in the repository follows only if that has itself been renamed. Safe to run again.
 */
export async function moveCodeRecords(from: string, to: string, ids: string[]): Promise<void> {
  const moved = (path: string): string =>
    isWithin(from, path) ? to + path.slice(from.length) : path;
  const renamed = (path: string): string =>
    !existsSync(path) && existsSync(moved(path)) ? moved(path) : path;

  if (readSnapshots().length > 0) {
    await updateSnapshots((snapshots) => {
      for (const snapshot of snapshots) {
        const { conversation, cwd, files } = snapshot;
        snapshot.cwd = ids.includes(conversation) ? moved(cwd) : renamed(cwd);
        if (files)
          snapshot.files = { ...files, root: renamed(files.root), common: renamed(files.common) };
      }
    });
  }
  if (readMerges().length > 0) {
    await updateMerges((merges) => merges.forEach((merge) => (merge.cwd = renamed(merge.cwd))));
  }
  if (readLedger().versions.length === 0) return;
  await updateLedger(async ({ worktrees, versions, tips }) => {
    for (const record of [...worktrees, ...versions]) record.common = renamed(record.common);
    for (const tip of tips) tip.root = renamed(tip.root);
    for (const worktree of worktrees) {
      worktree.origin = renamed(worktree.origin);
      if (isWithin(to, worktree.common)) await repairWorktree(worktree);
    }
  });
}
