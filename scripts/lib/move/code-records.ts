import { existsSync } from 'node:fs';
import { checkpointedConversations, checkpointStore, readCheckpoints } from '../git/checkpoints.ts';
import { readLedger, updateLedger } from '../git/ledger.ts';
import { readMerges, updateMerges } from '../git/merges.ts';
import { readRewinds, rewindStore } from '../git/rewinds.ts';
import { moveShadow } from '../git/shadow/shadow.ts';
import { readSnapshots, updateSnapshots } from '../git/snapshots.ts';
import { repairWorktree } from '../git/worktree/create.ts';
import { isWithin } from '../system/paths.ts';

/**
 * Makes checkpoints, snapshots, worktrees and merges follow the conversations `ids` from one folder to another.
 * What lies in the repository follows only if that has itself been renamed. Safe to run again.
 */
export async function moveCodeRecords(from: string, to: string, ids: string[]): Promise<void> {
  const moved = (path: string): string =>
    isWithin(from, path) ? to + path.slice(from.length) : path;
  const renamed = (path: string): string =>
    !existsSync(path) && existsSync(moved(path)) ? moved(path) : path;

  const saved = [
    ...checkpointedConversations().flatMap(readCheckpoints),
    ...readSnapshots().flatMap(({ files }) => files ?? []),
    ...readLedger().versions,
  ];
  for (const common of new Set(saved.map((files) => files.common)))
    await moveShadow(common, renamed(common));
  for (const id of checkpointedConversations()) {
    if (
      readCheckpoints(id).every(
        ({ root, common }) => renamed(root) === root && renamed(common) === common,
      )
    )
      continue;
    await checkpointStore(id).update(({ checkpoints }) => {
      for (const each of checkpoints)
        Object.assign(each, { root: renamed(each.root), common: renamed(each.common) });
    });
  }
  if (readRewinds().length > 0) {
    await rewindStore().update(({ rewinds }) => {
      for (const rewind of rewinds) {
        rewind.root = renamed(rewind.root);
        rewind.before.common = rewind.after.common = renamed(rewind.before.common);
      }
    });
  }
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
