import { draft, isDraft, sendDraft } from '../conversation/inbox.ts';
import { applyMerge, countAsMerged, type FilePlan, type MergePlan } from '../git/merge.ts';
import { withRepository } from '../git/repository.ts';
import type { Side } from '../git/versions.ts';
import { savedFiles, snapshotBefore } from '../history/snapshot.ts';
import { conversationOf, idsOf, nameOf, type Source } from '../live/source.ts';
import { codeOf, ForkmuxError, messageOf } from '../system/errors.ts';
import { withLock } from '../system/lock.ts';
import { dataPath } from '../system/paths.ts';
import { newId } from '../system/store.ts';
import { listOf } from '../system/text.ts';
import { type MergeRecord, readMerges, recordMerge } from './records.ts';

/** One merge or undo at a time in a repository; outside git, in a conversation. */
export function withMergeLock<T>(
  target: Source,
  side: Side | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const afterLast = async (): Promise<T> => {
    const last = readMerges().findLast(({ into }) => idsOf(target).includes(into));
    if (last) await finish(last, side?.root);
    return work();
  };
  return side
    ? withRepository(side.common, afterLast)
    : withLock(dataPath('locks', encodeURIComponent(target.id)), afterLast);
}

/**
 * A merge has happened once its record names a letter. If it is killed before that, it can be run
 * again or undone; if after, the next merge finishes it. Either way the digest is sent once.
 */
export async function performMerge(
  fork: Source,
  target: Source,
  plan: MergePlan | undefined,
  { turns, digest, by_fork }: Pick<MergeRecord, 'turns' | 'by_fork'> & { digest: string },
): Promise<MergeRecord> {
  const record: MergeRecord = {
    id: newId(),
    created_at: new Date().toISOString(),
    name: nameOf(fork),
    from: fork.id,
    into: target.id,
    cwd: target.cwd,
    by_fork,
    turns: [],
  };
  let hasBegun = false;
  try {
    if (plan?.touched.length) {
      record.snapshot = await snapshotFor('merge', target, plan);
      await applyMerge(plan, async (versions) => {
        await recordMerge(Object.assign(record, { versions }));
        hasBegun = true;
      });
    }
    await recordMerge(Object.assign(record, { turns, letter: draft(target.id, digest) }));
    await finish(record, plan?.target.root);
  } catch (error) {
    throw hasBegun ? cutShort(record, error) : error;
  }
  return record;
}

async function finish({ into, letter, versions }: MergeRecord, root?: string): Promise<void> {
  if (!letter || !isDraft(into, letter)) return;
  if (versions && root) await countAsMerged(root, versions);
  sendDraft(into, letter);
}

function cutShort({ name, snapshot }: MergeRecord, cause: unknown): ForkmuxError {
  return new ForkmuxError(
    codeOf(cause) ?? 'failed',
    `The merge of "${name}" was cut short, and may have written some files. Snapshot ${snapshot} has them as they were, and forkmux merge --undo --force brings them back. The cause: ${messageOf(cause)}`,
    { cause },
  );
}

/** Saves the files that a plan is about to change, and gives the snapshot's name. */
export async function snapshotFor(
  event: 'merge' | 'undo',
  target: Source,
  plan: FilePlan,
): Promise<string> {
  const moment = {
    files: savedFiles(plan.target, plan.ours),
    conversation: await conversationOf(target),
  };
  return (await snapshotBefore(event, target, moment)).name;
}

export function worktreeGone(target: Source): ForkmuxError {
  return new ForkmuxError(
    'no_folder',
    `The worktree of "${nameOf(target)}" has been removed. Bring it back with forkmux checkout ${nameOf(target)}, then try again.`,
  );
}

export function refuseObstacles({ obstacles }: FilePlan): void {
  if (obstacles.length === 0) return;
  throw new ForkmuxError(
    'conflict',
    `Nothing was changed: that would write over files which git ignores here: ${listOf(obstacles)}. Move them away, then try again.`,
  );
}
