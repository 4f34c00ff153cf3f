import type { Caller } from '../conversation/caller.ts';
import { post, withdraw } from '../conversation/inbox.ts';
import type { Changes } from '../git/changes.ts';
import { applyUndo, planUndo } from '../git/merge.ts';
import { type Side, sideAt } from '../git/versions.ts';
import { type LiveTree, loadLiveTree } from '../live/live-tree.ts';
import { idsOf, nameOf, parentSource, type Source } from '../live/source.ts';
import { findId, findSource, optionalSource } from '../resolve/resolve.ts';
import { ForkmuxError } from '../system/errors.ts';
import { listOf } from '../system/text.ts';
import { refuseObstacles, snapshotFor, withMergeLock, worktreeGone } from './apply.ts';
import type { MergeRequest } from './merge.ts';
import { forgetMerges, type MergeRecord, readMerges } from './records.ts';

export interface UndoRequest extends Omit<MergeRequest, 'conflicts'> {
  /** Where later edits are in the way, save them and return to the files as they were. */
  force?: boolean;
}

export interface Undone {
  /** The fork whose merge was undone. */
  name: string;
  changes: Changes | null;
  /** The snapshot that holds the files as they were before a forced undo. */
  snapshot: string | null;
}

/** Takes the last merge out of the caller's files, and keeps what was edited since. */
export async function undoMerge(request: UndoRequest, caller: Caller): Promise<Undone> {
  const liveTree = await loadLiveTree();
  const { target, fork = request.name } = await targetOf(liveTree, request, caller);
  const side = await sideAt(target.cwd);
  // The records outlive a fork, so its name is enough.
  const id = fork && (await findId(fork, caller).catch(() => fork));
  return withMergeLock(target, side, async () => {
    const record = lastMerge(target, fork, id);
    const attempts = attemptsAt(record);
    const undone = await undoFiles(attempts, target, side, request);
    if (request.dryRun) return undone;
    if (record.letter && !withdraw(record.into, record.letter)) {
      post(
        target.id,
        `The user undid the merge of the fork "${record.name}": its changes are no longer in this conversation's files.`,
      );
    }
    await forgetMerges(attempts);
    return undone;
  });
}

async function targetOf(
  liveTree: LiveTree,
  { name, from }: UndoRequest,
  caller: Caller,
): Promise<{ target: Source; fork?: string }> {
  const here = await optionalSource(liveTree, from, caller);
  if (here) {
    const ids = idsOf(here);
    const last = readMerges().findLast(
      (merge) => ids.includes(merge.into) || (merge.by_fork && ids.includes(merge.from)),
    );
    const wentOut = name === undefined && last && !ids.includes(last.into);
    return wentOut ? { target: parentSource(liveTree, here), fork: last.name } : { target: here };
  }
  if (name !== undefined)
    return { target: parentSource(liveTree, await findSource(liveTree, name, caller, from)) };
  // In a plain shell, the folder says which merge is meant.
  const last = readMerges().findLast(({ cwd }) => cwd === caller.cwd);
  return { target: await findSource(liveTree, last?.into, caller) };
}

function lastMerge(target: Source, name?: string, id?: string): MergeRecord {
  const record = readMerges().findLast(({ into }) => idsOf(target).includes(into));
  if (!record) {
    throw new ForkmuxError(
      'nothing_to_undo',
      `Nothing has been merged into "${nameOf(target)}". Run this where the merge was made, or name that conversation with --from.`,
    );
  }
  if (name === undefined || name.normalize() === record.name || id === record.from) return record;
  throw new ForkmuxError(
    'not_last_merge',
    `The last merge was of "${record.name}", not "${name}". Undo that one first.`,
  );
}

/** A merge, then the earlier tries at it that were cut short and may have written some files. */
function attemptsAt(last: MergeRecord): MergeRecord[] {
  const all = readMerges().filter(({ into }) => into === last.into);
  const other = all.findLastIndex(
    ({ id, from, letter }) => id !== last.id && (from !== last.from || letter),
  );
  return all.slice(other + 1).toReversed();
}

async function undoFiles(
  attempts: MergeRecord[],
  target: Source,
  here: Side | undefined,
  { force, dryRun }: UndoRequest,
): Promise<Undone> {
  const { name, cwd } = attempts[0]!;
  const versions = attempts.flatMap((attempt) => attempt.versions ?? []);
  if (versions.length === 0) return { name, changes: null, snapshot: null };
  // The conversation may have moved to another folder since.
  const repository = (cwd === target.cwd ? here : await sideAt(cwd))?.repository;
  if (!repository) throw worktreeGone(target);
  const plan = await planUndo(repository, versions, force);
  refuseObstacles(plan);
  if (plan.conflicts.length > 0) {
    throw new ForkmuxError(
      'conflict',
      `Nothing was changed: what "${name}" brought has since been edited in ${listOf(plan.conflicts)}. merge --undo --force saves a snapshot of your files, then returns them all to what they were before the merge.`,
    );
  }
  const snapshot = force && !dryRun ? await snapshotFor('undo', target, plan) : null;
  if (!dryRun) await applyUndo(plan, versions.at(-1)!);
  return { name, changes: plan.changes, snapshot };
}
