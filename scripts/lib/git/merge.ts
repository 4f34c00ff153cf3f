import { ForkmuxError } from '../system/errors.ts';
import { newId } from '../system/store.ts';
import {
  type Ledger,
  type LedgerChange,
  newVersion,
  readLedger,
  storedIn,
  tipOf,
  type Version,
  versionOf,
} from './ledger.ts';
import type { MergedVersions } from './merges.ts';
import type { Repository } from './repository.ts';
import { captureWhole } from './shadow/capture.ts';
import { differences, filledFrom, reversed, withEdits } from './shadow/edits.ts';
import { type Files, type StoredFiles, unseenFor } from './shadow/files.ts';
import { type Side, sideOf } from './sides.ts';
import { mergeFiles } from './three-way.ts';
import { sharedWith, type Work, workSince } from './work.ts';
import { changedSubmodules } from './worktree/submodules.ts';
import { type FilePlan, planReversal, planWrite } from './write/plan.ts';

export interface MergePlan extends FilePlan {
  /** The result has markers in these, or both versions where markers cannot go. */
  conflicts: string[];
  /** The files that the source has changed since it was last merged. */
  touched: string[];
  /** The source's changes that no merge carries: submodules and nested repositories. */
  leftOut: string[];
  /** What makes the source count as merged, and the versions by which that is undone. */
  ledger: LedgerChange;
  versions: MergedVersions;
}

/** Merges in the shadow and changes no file. Plan and write inside one `withWriter`. */
export async function planMerge(target: Repository, source: Side): Promise<MergePlan> {
  const ledger = readLedger();
  const ours = sideOf(target);
  const shared = sharedWith(ledger, ours, source);
  const work = await workSince(shared, source, ours);
  const now = await captureWhole(target);
  const [plan, edits, submodules] = await Promise.all([
    planTaking(target, now, work.base, work.files),
    differences(work.base, work.files),
    changedSubmodules(source, work.onDisk),
  ]);
  const blocked = new Set(plan.blocked.map(({ path }) => path));
  const taken = await withEdits(
    work.files,
    edits.filter(({ path }) => blocked.has(path)).map(reversed),
  );
  return {
    ...plan,
    conflicts: plan.conflicts.filter((path) => !blocked.has(path)),
    ...versionsFor(ledger, plan, source, shared, work, blocked.size > 0 ? taken : undefined),
    touched: edits.map(({ path }) => path).filter((path) => !blocked.has(path)),
    leftOut: [...unseenFor(work.onDisk, 'repository', 'unreadable'), ...submodules],
  };
}

/** Plans to make, in a folder, the change from `base` to `theirs`. */
export async function planTaking(
  target: Repository,
  now: Files,
  base: Files,
  theirs: Files,
): Promise<FilePlan & { conflicts: string[] }> {
  const ours = await filledFrom(base, now);
  const { result, conflicts } = await mergeFiles(target, base, ours, theirs);
  // What stood in for the files that were not looked at is not to be written.
  const wanted =
    ours.tree === now.tree ? result : await withEdits(now, await differences(ours, result), result);
  return { ...(await planWrite(target, now, wanted)), conflicts };
}

/** Where only a part is taken, the two share a version of that part, so that the rest stays new. */
function versionsFor(
  ledger: Ledger,
  { target, now, result }: FilePlan,
  source: Side,
  shared: Version | undefined,
  work: Work,
  part: Files | undefined,
): Pick<MergePlan, 'ledger' | 'versions'> {
  const taken = part && newVersion(part, [shared]);
  const theirs = newVersion(work.files, [tipOf(ledger, source.root), taken]);
  const before = newVersion(now, [tipOf(ledger, target.root)]);
  const after = newVersion(result, [before, taken ?? theirs]);
  return {
    ledger: {
      versions: [...(taken ? [taken] : []), theirs, before, after],
      tips: [
        { root: source.root, version: theirs.id },
        { root: target.root, version: after.id },
      ],
    },
    versions: { before: before.id, after: after.id },
  };
}

/** Plans to take merges out again, newest first. The source then counts as unmerged. */
export async function planUndo(
  target: Repository,
  merges: MergedVersions[],
  exactly = false,
): Promise<FilePlan & { conflicts: string[]; ledger: LedgerChange }> {
  const ledger = readLedger();
  const filesIn = (id: string): StoredFiles => {
    const files = storedIn(versionOf(ledger, id));
    if (files) return files;
    throw new ForkmuxError(
      'merge_too_old',
      'The last merge can no longer be undone: gc has forgotten its worktree. Use the snapshot that was saved before it: see forkmux snapshots.',
    );
  };
  const writes = merges.map(({ before, after }) => ({
    before: filesIn(before),
    after: filesIn(after),
  }));
  const plan = await planReversal(target, writes, exactly);
  return { ...plan, ledger: returnTo(ledger, target.root, merges.at(-1)!.before) };
}

/** Makes a folder's history end at an earlier version again. */
export function returnTo(ledger: Ledger, root: string, id: string): LedgerChange {
  const earlier = versionOf(ledger, id);
  if (!earlier) return { versions: [], tips: [] };
  const [own, created_at] = [newId(), new Date().toISOString()];
  const version = {
    ...earlier,
    id: own,
    created_at,
    parents: [id],
    replaces: tipOf(ledger, root)?.id,
  };
  return { versions: [version], tips: [{ root, version: own }] };
}
