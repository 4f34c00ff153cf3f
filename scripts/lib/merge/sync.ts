import type { Caller } from '../conversation/caller.ts';
import { draft } from '../conversation/inbox.ts';
import { type Changes, pathsOf } from '../git/changes.ts';
import { type LedgerChange, newVersion, onCommit, tipOf, worktreeAt } from '../git/ledger.ts';
import { planTaking } from '../git/merge.ts';
import type { MergedVersions } from '../git/merges.ts';
import { checkpointOf } from '../git/record.ts';
import { findRepository } from '../git/repository.ts';
import { filledFrom } from '../git/shadow/edits.ts';
import { withShadowObjects } from '../git/shadow/shadow.ts';
import { filesOf, type Side } from '../git/sides.ts';
import { mergeFavouringOurs } from '../git/three-way.ts';
import { branchOf } from '../git/work/commits.ts';
import { ledgerFor } from '../git/work/landings.ts';
import { makeCommits, planReplay, type Replay } from '../git/work/replay.ts';
import { sharedWith, type Work, workSince } from '../git/work/work.ts';
import { type BranchMove, planBranchMove } from '../git/write/branch.ts';
import { type FilePlan, refuseObstacles } from '../git/write/plan.ts';
import { withWriter } from '../git/write/writer.ts';
import { snapshotBeforeWrite } from '../history/snapshot.ts';
import { plainView, statusOf } from '../live/live-tree.ts';
import { nameOf } from '../live/source.ts';
import { isInTurn } from '../resolve/point.ts';
import { ForkmuxError } from '../system/errors.ts';
import { listOf } from '../system/text.ts';
import type { NodeView } from '../tree/node.ts';
import { syncDigestOf } from './digest.ts';
import {
  foldersOf,
  forModel,
  newsFor,
  overruledIn,
  pairOf,
  recordOf,
  unlandedWork,
  withoutMerged,
} from './pair.ts';

export interface SyncRequest {
  /** By default, the caller's own fork. */
  name?: string;
  from?: string;
  /** Write conflict markers rather than refuse. */
  conflicts?: boolean;
  dryRun?: boolean;
}

export interface Synced extends NodeView {
  /** In the fork's files. Null where the two share a folder or no repository. */
  changes: Changes | null;
  conflicts: string[];
  /** How many commits of its own it has on top of its parent's. */
  commits: number;
  /** How many of the parent's turns its model is told of. */
  turns: number;
  /** It had all of its parent's already. */
  up_to_date: boolean;
  /** What holds its files as they were, where markers were written. */
  snapshot: string | null;
  notes: string[];
}

/** Rebases a fork's commits and uncommitted work onto its parent as it is now. */
export async function sync(request: SyncRequest, caller: Caller): Promise<Synced> {
  const { dryRun } = request;
  const pair = await pairOf(request, caller);
  const { liveTree, fork, parent } = pair;
  const name = nameOf(fork);
  if (isInTurn(fork, caller)) {
    throw new ForkmuxError(
      'busy',
      `"${name}" is in the middle of a turn, and its files must not change under it. Try again once it has finished: forkmux wait ${name}.`,
    );
  }
  const common = worktreeAt(fork.cwd)?.common ?? (await findRepository(fork.cwd))?.common;
  return withWriter(
    common ?? fork.id,
    async (write) => {
      const folders = await foldersOf(pair);
      const [{ turns }, code] = await Promise.all([
        newsFor(liveTree.tree, parent, fork),
        folders && planSync(folders.own, folders.other, name, request),
      ]);
      const { plan, replay } = code ?? {};
      const isMoved = code && (plan!.edits.length > 0 || !code.isOnParent);
      const conflicts = plan?.conflicts ?? [];
      const synced = {
        ...plainView(fork.node!, statusOf(liveTree, fork.node!).state),
        ...{
          changes: plan?.changes ?? null,
          conflicts,
          commits: code?.commits ?? 0,
          turns: turns.length,
        },
        ...{ up_to_date: !isMoved && turns.length === 0, snapshot: null },
        notes: [
          !code && 'It has no worktree of its own, so there is no code to sync.',
          replay?.conflicts.length &&
            `Its commits keep its own side of the conflicts in ${listOf(replay.conflicts)}. The resolution will be a change on top of them.`,
        ].filter((note) => typeof note === 'string'),
      };
      if (dryRun || synced.up_to_date) return synced;

      const branch = code && !code.isOnParent ? await moveOf(folders!, code) : undefined;
      const snapshot =
        conflicts.length > 0 ? await snapshotBeforeWrite('merge', fork, plan!) : null;
      const text = syncDigestOf(parent, fork, {
        turns,
        conflicts,
        files: plan ? pathsOf(plan.changes) : [],
        rebased: Boolean(branch),
      });
      const { ledger, versions } = code?.ledger(branch?.to ?? folders!.own.head) ?? {};
      const letter = draft(fork.id, await forModel(text, parent, fork));
      await write({
        ...{ what: `the sync of "${name}"`, plan, cwd: fork.cwd, branch },
        ledger,
        merges: {
          add: { ...recordOf(parent, fork, turns), kind: 'sync', letter, synced: versions },
        },
        checkpoint:
          plan &&
          checkpointOf(
            fork.id,
            { ...plan.target, head: branch?.to ?? plan.target.head },
            plan.result,
          ),
        letters: [{ to: fork.id, draft: letter }],
      });
      return { ...synced, snapshot };
    },
    { dryRun },
  );
}

interface SyncPlan {
  plan: FilePlan & { conflicts: string[] };
  /** Its branch has the parent's commit under it already, and stays. */
  isOnParent: boolean;
  replay?: Replay;
  commits: number;
  /** Takes the commit that the fork ends up on. */
  ledger(head: string | undefined): { ledger: LedgerChange; versions: MergedVersions };
}

async function planSync(
  own: Side,
  other: Side,
  name: string,
  request: SyncRequest,
): Promise<SyncPlan> {
  const ledger = await ledgerFor(own.root);
  const version = sharedWith(ledger, other, own);
  const [work, now] = await Promise.all([workSince(version, own, other, ledger), filesOf(other)]);
  const { base, onDisk } = work;
  const [plan, all] = await Promise.all([
    filledFrom(base, now).then((theirs) => planTaking(own.repository, onDisk, base, theirs)),
    unlandedWork(own, other, ledger, { version, work }),
  ]);
  refuseObstacles(plan);
  const isOnParent =
    !other.head || (work.foundation === other.head && all.commits.length === work.commits.length);
  const replayOf = async (each: Work): Promise<Replay | undefined> =>
    isOnParent
      ? undefined
      : planReplay(own.repository, each, other.head, { clashing: plan.conflicts });
  const first = await replayOf(all);
  // A conflict that the parent has settled since it merged those commits is not met again.
  const settled = first?.conflicts.length
    ? (await overruledIn({ ...other, seen: now }, all, base)).filter((path) =>
        first.conflicts.includes(path),
      )
    : [];
  const unlanded = await withoutMerged(all, base, settled);
  const replay = unlanded === all ? first : await replayOf(unlanded);
  const conflicts = [...new Set([...plan.conflicts, ...(replay?.conflicts ?? [])])];
  if (conflicts.length > 0 && !request.conflicts) {
    throw new ForkmuxError(
      'conflict',
      `Nothing was changed: "${name}" conflicts with its parent in ${listOf(conflicts)}. To get conflict markers in the fork, run forkmux sync ${name} --conflicts.`,
    );
  }

  // Work of the fork's that the parent has merged but not committed is still the fork's to land.
  const isMerged = unlanded.base.tree !== base.tree;
  const place = withShadowObjects(own.repository);
  const tree = isMerged
    ? (await mergeFavouringOurs(place, base.tree, now.tree, unlanded.base.tree)).result
    : now.tree;
  return {
    ...{ plan, isOnParent, replay, commits: (replay?.steps ?? unlanded.commits).length },
    ledger(head) {
      const theirs = newVersion(now, [tipOf(ledger, other.root)], onCommit(other.head));
      const start =
        tree === now.tree ? theirs : newVersion({ ...now, tree }, [], onCommit(other.head));
      const before = newVersion(work.files, [tipOf(ledger, own.root)], {
        commit: own.head,
        foundation: work.foundation,
      });
      const after = newVersion(plan.result, [before, theirs], {
        commit: head,
        foundation: other.head,
      });
      const worktree = worktreeAt(own.root, ledger);
      const change = {
        versions: [...new Set([theirs, start]), before, after],
        tips: [
          { root: other.root, version: theirs.id },
          { root: own.root, version: after.id },
        ],
        worktree: worktree && {
          ...worktree,
          start: start.id,
          head: other.head,
          base: undefined,
          landed: undefined,
          landings: undefined,
        },
      };
      return { ledger: change, versions: { before: before.id, after: after.id } };
    },
  };
}

async function moveOf(
  { own, other }: { own: Side; other: Side },
  { replay }: SyncPlan,
): Promise<BranchMove> {
  const { repository } = own;
  const [ids, branch] = await Promise.all([
    makeCommits(repository.root, other.head, replay!.steps),
    branchOf(repository),
  ]);
  return planBranchMove(repository, branch, ids.at(-1) ?? other.head!, 'forkmux sync');
}
