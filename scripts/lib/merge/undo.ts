import type { Caller } from '../conversation/caller.ts';
import { draft, isWaiting } from '../conversation/inbox.ts';
import type { Changes } from '../git/changes.ts';
import { planUndo } from '../git/merge.ts';
import { type MergeRecord, readMerges } from '../git/merges.ts';
import { checkpointOf } from '../git/record.ts';
import { type Side, sideAt } from '../git/sides.ts';
import { refuseBlockedUndo, worktreeGone } from '../history/rewind.ts';
import { snapshotBeforeWrite } from '../history/snapshot.ts';
import { type LiveTree, loadLiveTree } from '../live/live-tree.ts';
import { holderOf } from '../live/reconcile.ts';
import { idsOf, knownSource, nameOf, type Source } from '../live/source.ts';
import { findId, findSource, optionalSource } from '../resolve/resolve.ts';
import { ForkmuxError } from '../system/errors.ts';
import { withMergeLock } from './apply.ts';
import { folderId, homeOf } from './home.ts';
import type { MergeRequest } from './merge.ts';

export interface UndoRequest extends Omit<MergeRequest, 'conflicts'> {
  /** Where later edits are in the way, save them and return its files to what they were. */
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
  return withMergeLock(target, side, request.dryRun, async (write) => {
    const record = lastMerge(liveTree, target, fork, id);
    const { name, into, letter } = record;
    const attempts = target.isFolder ? [record] : attemptsAt(record);
    const plan = await planFor(attempts, target, side, request.force);
    const undone = { name, changes: plan?.changes ?? null, snapshot: null };
    if (request.dryRun) return undone;

    const owner = (target.isFolder && knownSource(liveTree, record.from)) || target;
    const snapshot = plan && request.force ? await snapshotBeforeWrite('undo', owner, plan) : null;
    const text = `The user undid the merge of the fork "${name}": its changes are no longer in this conversation's files.`;
    const to = letter && isWaiting(into, letter) ? into : target.id;
    await write({
      ...{
        what: `the undo of the merge of "${name}"`,
        plan,
        cwd: target.cwd,
        ledger: plan?.ledger,
      },
      merges: { remove: attempts.map((attempt) => attempt.id) },
      checkpoint:
        plan && !target.isFolder ? checkpointOf(target.id, plan.target, plan.result) : undefined,
      letters: letter ? [{ to, draft: draft(to, text), cancels: letter }] : [],
    });
    return { ...undone, snapshot };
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
    return wentOut ? { target: homeOf(liveTree, here), fork: last.from } : { target: here };
  }
  if (name !== undefined)
    return { target: homeOf(liveTree, await findSource(liveTree, name, caller, from)) };
  // In a plain shell, the folder says which merge is meant.
  const last = readMerges().findLast(({ cwd }) => cwd === caller.cwd);
  if (last?.into === folderId(caller.cwd))
    return { target: homeOf(liveTree, await findSource(liveTree, last.from, caller)) };
  return { target: await findSource(liveTree, last?.into, caller) };
}

function lastMerge({ tree }: LiveTree, target: Source, name?: string, id?: string): MergeRecord {
  const stored = readMerges().findLast(({ into }) => idsOf(target).includes(into));
  if (!stored) {
    throw new ForkmuxError(
      'nothing_to_undo',
      `Nothing has been merged into "${nameOf(target)}". Run this where the merge was made, or name that conversation with --from.`,
    );
  }
  const node = holderOf(tree, stored.from);
  const record = { ...stored, name: node?.name ?? stored.name };
  if (record.kind) {
    throw new ForkmuxError(
      'not_undoable',
      `The last thing to come into "${nameOf(target)}" was a ${record.kind === 'land' ? `landing of "${record.name}"` : 'sync'}, which moved its branch. git revert or git reset takes commits back, and forkmux rewind the files.`,
    );
  }
  if (
    name === undefined ||
    name.normalize() === record.name ||
    [record.from, node?.id].includes(id ?? name)
  )
    return record;
  throw new ForkmuxError(
    'not_last_merge',
    `The last merge was of "${record.name}", not "${name}". Undo that one first.`,
  );
}

/** A merge, then the earlier tries at it in which the first release was cut short, perhaps half way. */
function attemptsAt(last: MergeRecord): MergeRecord[] {
  const all = readMerges().filter(({ into }) => into === last.into);
  const other = all.findLastIndex(
    ({ id, from, letter }) => id !== last.id && (from !== last.from || letter),
  );
  return all.slice(other + 1).toReversed();
}

/** Undefined where no code was merged. */
async function planFor(
  attempts: MergeRecord[],
  target: Source,
  here: Side | undefined,
  force?: boolean,
): Promise<Awaited<ReturnType<typeof planUndo>> | undefined> {
  const { name, cwd } = attempts[0]!;
  const versions = attempts.flatMap((attempt) => attempt.versions ?? []);
  if (versions.length === 0) return undefined;
  // The conversation may have moved to another folder since.
  const side = cwd === target.cwd ? here : await sideAt(cwd);
  if (!side || side.removed) throw worktreeGone(target);
  const plan = await planUndo(side.repository, versions, force);
  refuseBlockedUndo(plan, `"${name}" brought`, 'merge');
  return plan;
}
