import type { Caller } from '../conversation/caller.ts';
import { draft } from '../conversation/inbox.ts';
import { type Changes, pathsOf } from '../git/changes.ts';
import { projectAt, whyNoCheckpoints } from '../git/coverage.ts';
import { changeTimeOf } from '../git/disk.ts';
import {
  type LedgerChange,
  readLedger,
  returnTo,
  tipOf,
  versionHistory,
  worktreeAt,
} from '../git/ledger.ts';
import { readMerges } from '../git/merges.ts';
import { checkpointOf } from '../git/record.ts';
import type { Repository } from '../git/repository.ts';
import { readRewinds } from '../git/rewinds.ts';
import { withEdits } from '../git/shadow/edits.ts';
import { type Files, filesIn, leftOutOf, notesOf, reasonUnseen } from '../git/shadow/files.ts';
import { shadowOf } from '../git/shadow/shadow.ts';
import { blobsAt, pathTest } from '../git/shadow/trees.ts';
import {
  type FilePlan,
  planReversal,
  planWrite,
  refuseObstacles,
  wayBackTo,
} from '../git/write/plan.ts';
import { withWriter } from '../git/write/writer.ts';
import { loadLiveTree } from '../live/live-tree.ts';
import { idsOf, nameOf, type Source } from '../live/source.ts';
import { findPoint, isTurn, overtakenNote, type PointFiles } from '../resolve/point.ts';
import { findSource } from '../resolve/resolve.ts';
import { ForkmuxError } from '../system/errors.ts';
import { isFolder, realPath } from '../system/files.ts';
import { isWithin, shortPath } from '../system/paths.ts';
import { newId } from '../system/store.ts';
import { listOf, oneLine } from '../system/text.ts';
import { editedByOthers } from './neighbours.ts';
import { pathsInProject } from './paths.ts';
import { snapshotBeforeWrite } from './snapshot.ts';
import { withSyncsSince } from './syncs.ts';

export interface RewindRequest {
  point: string;
  /** Only these files and folders. */
  paths?: string[];
  from?: string;
  /** Also those that another open conversation edited or a sync brought. With an undo: also those edited since. */
  force?: boolean;
  dryRun?: boolean;
}

export interface Rewound {
  /** A turn's number, counted from the start, or a snapshot's name. */
  point: number | string;
  changes: Changes;
  /** Files that stay as they are, though they have changed since. `notes` says why. */
  left: string[];
  /** What holds the files as they were before a forced undo. */
  snapshot: string | null;
  notes: string[];
}

/** Puts the files back as they were at a point, in place. The conversation goes on. */
export async function rewind(
  request: RewindRequest,
  caller: Caller,
): Promise<Rewound & { label: string }> {
  const { from, paths: typed = [], force, dryRun } = request;
  const liveTree = await loadLiveTree();
  const source = await findSource(liveTree, from, caller);
  const repository = await folderOf(source);
  const { root, common } = repository;
  const { point, files, timeline } = await findPoint(liveTree, source, request.point, from, caller);
  refuseOtherRepository(files, repository);
  const paths = pathsInProject(typed, [root], [caller.cwd, source.cwd]);
  const isAsked = pathTest(paths.length > 0 ? paths : ['']);
  const time = Date.parse(files.created_at);

  return withWriter(
    common,
    async (write) => {
      const synced = force ? undefined : await withSyncsSince(repository, files);
      const { now, then, edits: all } = await wayBackTo(repository, synced?.files ?? files);
      await refuseUnknown(paths, then, now);
      const others = force
        ? new Map()
        : await editedByOthers(liveTree, { source, timeline }, { root, now }, time);
      const mixed = synced?.conflicts.filter(isAsked) ?? [];
      // Where markers cannot go, a conflict leaves both versions, one under a longer name.
      const isMixed = (path: string): boolean =>
        mixed.includes(path.replace(/~(yours|incoming)$/, ''));
      const edits = all.filter(({ path }) => isAsked(path) && !isMixed(path));
      const theirs = edits.map(({ path }) => path).filter((path) => others.has(path));
      const own = edits.filter(({ path }) => !others.has(path));
      const plan = await planWrite(repository, now, await withEdits(now, own, then));
      const unsaved = [...new Set([...leftOutOf(then), ...leftOutOf(now)])].filter(
        (path) =>
          isAsked(path) &&
          changeTimeOf(root, path) > time &&
          !edits.some((edit) => edit.path === path),
      );
      const names = [...new Set(theirs.map((path) => others.get(path)))];
      const notes = [
        theirs.length > 0 &&
          `Left, as ${names.join(' and ')} edited them too (--force takes them back): ${listOf(theirs)}`,
        plan.obstacles.length > 0 &&
          `Left, as they are not saved and stand in the way: ${listOf(plan.obstacles)}`,
        unsaved.length > 0 &&
          `Left, as checkpoints do not hold large files or nested repositories: ${listOf(unsaved)}`,
        synced && 'What was synced since stays. --force takes that back too.',
        mixed.length > 0 && `Left, as a sync changed the same lines: ${listOf(mixed)}`,
        !synced &&
          files.root === root &&
          files.head !== repository.head &&
          'HEAD has moved since, and stays: the earlier files show as uncommitted changes.',
        ...overtakenNote(files),
      ].filter((note) => typeof note === 'string');

      if (plan.edits.length > 0 && !dryRun) {
        const letter = draft(
          source.id,
          `The user put files back as they were at ${files.label}, with forkmux. Later changes to them are gone, whatever the conversation says, so read them again before editing: ${listOf(pathsOf(plan.changes))}`,
        );
        const ledger = paths.length === 0 ? withoutMergesSince(root, files.created_at) : undefined;
        const record = {
          ...{
            id: newId(),
            created_at: new Date().toISOString(),
            conversation: source.id,
            root,
            letter,
          },
          ...{ point: String(point), before: filesIn(now), after: filesIn(plan.result) },
          tip: ledger?.versions[0]?.replaces,
        };
        await write({
          ...{ what: `the rewind to ${files.label}`, plan, cwd: source.cwd, ledger },
          rewinds: { add: record },
          checkpoint: checkpointOf(source.id, repository, plan.result),
          letters: [{ to: source.id, draft: letter }],
        });
      }
      const left = [...theirs, ...mixed, ...plan.obstacles, ...unsaved];
      return { point, label: files.label, changes: plan.changes, left, snapshot: null, notes };
    },
    { dryRun },
  );
}

/** Takes the last rewind back, and keeps what was edited since. */
export async function undoRewind(
  { from, force, dryRun }: Omit<RewindRequest, 'point' | 'paths'>,
  caller: Caller,
): Promise<Rewound> {
  const source = await findSource(await loadLiveTree(), from, caller);
  const repository = await folderOf(source);
  const { root, common } = repository;
  return withWriter(
    common,
    async (write) => {
      const last = readRewinds().findLast(
        (each) => each.root === root && idsOf(source).includes(each.conversation),
      );
      if (!last) {
        throw new ForkmuxError(
          'nothing_to_undo',
          `"${nameOf(source)}" has no rewind to undo. Run this where the rewind was made, or name that conversation with --from.`,
        );
      }
      const plan = await planReversal(repository, [last], force);
      refuseBlockedUndo(plan, 'the rewind put back', 'rewind');
      const snapshot = force && !dryRun ? await snapshotBeforeWrite('undo', source, plan) : null;
      if (!dryRun) {
        const text = `The user undid a rewind: these files are again as they were before it, so read them again before editing: ${listOf(pathsOf(plan.changes))}`;
        await write({
          ...{ what: 'the undo of a rewind', plan, cwd: source.cwd },
          ledger: last.tip ? returnTo(readLedger(), root, last.tip) : undefined,
          rewinds: { remove: [last.id] },
          checkpoint: checkpointOf(source.id, repository, plan.result),
          letters: [{ to: source.id, draft: draft(source.id, text), cancels: last.letter }],
        });
      }
      const point = isTurn(last.point) ? Number(last.point) : last.point;
      return { point, changes: plan.changes, left: [], snapshot, notes: [] };
    },
    { dryRun },
  );
}

export function refuseBlockedUndo(
  plan: FilePlan & { conflicts: string[] },
  brought: string,
  command: string,
): void {
  refuseObstacles(plan);
  if (plan.conflicts.length === 0) return;
  throw new ForkmuxError(
    'conflict',
    `Nothing was changed: what ${brought} has since been edited in ${listOf(plan.conflicts)}. forkmux ${command} --undo --force saves a snapshot of your files, then returns those that the ${command} wrote to what they were before it.`,
  );
}

export async function folderOf(source: Source): Promise<Repository> {
  const worktree = worktreeAt(source.cwd);
  if (worktree && !isFolder(worktree.path)) throw worktreeGone(source);
  const repository = await projectAt(source.cwd);
  if (repository) return repository;
  throw new ForkmuxError('not_a_repository', (await whyNoCheckpoints(source.cwd))!);
}

export function worktreeGone(source: Source): ForkmuxError {
  return new ForkmuxError(
    'no_folder',
    `The worktree of "${nameOf(source)}" has been removed. Bring it back with forkmux checkout ${nameOf(source)}, then try again.`,
  );
}

export function refuseOtherRepository(
  { common, root, label }: PointFiles,
  repository: Repository,
): void {
  if (common === repository.common) return;
  throw new ForkmuxError(
    'other_repository',
    `The files at ${label} are those of ${shortPath(root)}, which is another repository. Choose a later point.`,
  );
}

async function refuseUnknown(paths: string[], then: Files, now: Files): Promise<void> {
  for (const path of paths) {
    const held = await Promise.all(
      [then, now].map(({ common, tree }) => blobsAt(shadowOf(common), tree, path ? [path] : [])),
    );
    const reason = [path, `${path}/`]
      .flatMap((each) => [then, now].map((files) => reasonUnseen(notesOf(files), each)))
      .find(Boolean);
    if (!path || held[0]!.size > 0 || (held[1]!.size > 0 && !reason)) continue;
    throw new ForkmuxError(
      'unknown_path',
      reason
        ? `Nothing was changed: ${oneLine(path)} was not saved, as checkpoints hold no ignored or large files, submodules or nested repositories.`
        : `Nothing was changed: the project had no ${oneLine(path)} then, and has none now. forkmux log lists what each turn changed.`,
    );
  }
}

/** A fork whose merge is rewound must count as unmerged again, or `gc` would take it for done. */
function withoutMergesSince(root: string, time: string): LedgerChange | undefined {
  const ledger = readLedger();
  const held = new Set(versionHistory(ledger, tipOf(ledger, root)).map(({ id }) => id));
  const first = readMerges().find(
    ({ created_at, cwd, versions }) =>
      created_at > time && isWithin(root, realPath(cwd)) && held.has(versions?.after ?? ''),
  );
  return first && returnTo(ledger, root, first.versions!.before);
}
