import { ForkmuxError } from '../system/errors.ts';
import { changesBetween, type Span } from './changes.ts';
import {
  type Ledger,
  type LedgerChange,
  newVersion,
  readLedger,
  returnTo,
  storedIn,
  tipOf,
  type Version,
  versionOf,
} from './ledger.ts';
import type { MergedVersions } from './merges.ts';
import type { Repository } from './repository.ts';
import { captureWhole } from './shadow/capture.ts';
import { differences, filledFrom, knownDifferences, withEdits } from './shadow/edits.ts';
import { type Files, type StoredFiles, unseenFor } from './shadow/files.ts';
import { pathTest } from './shadow/trees.ts';
import { type Side, sideOf } from './sides.ts';
import { markersSince, mergeFiles } from './three-way.ts';
import { ledgerFor } from './work/landings.ts';
import { sharedWith, type Work, workSince } from './work/work.ts';
import { changedSubmodules } from './worktree/submodules.ts';
import { type FilePlan, planReversal, planWrite } from './write/plan.ts';

export interface MergePlan extends FilePlan {
  /** The result has markers in these, or both versions where markers cannot go. */
  conflicts: string[];
  /** The files that the source has changed since it was last merged. */
  touched: string[];
  /** The source's changes that no merge carries: submodules and nested repositories. */
  leftOut: string[];
  /** The source's files that have markers from an earlier `--conflicts`. */
  marked: string[];
  work: Work;
  /** The turn that was asked for builds on others that are not merged, in these. */
  depends: string[];
  /** What makes the source count as merged, and the versions by which that is undone. */
  ledger: LedgerChange;
  versions: MergedVersions;
}

/** Some of a side's work: that in some paths, or one turn's, or both. */
export interface WorkPart {
  paths?: string[];
  span?: Span;
}

/** Merges in the shadow and changes no file. Plan and write inside one `withWriter`. */
export async function planMerge(
  target: Repository,
  source: Side,
  part: WorkPart = {},
): Promise<MergePlan> {
  const ledger = await ledgerFor(source.root);
  const ours = sideOf(target);
  const shared = sharedWith(ledger, ours, source);
  const [work, now] = await Promise.all([
    workSince(shared, source, ours, ledger),
    captureWhole(target),
  ]);
  // A file that is asked for by name is taken as it is, even where the fork only dropped it.
  const named = work.dropped.filter(({ path }) => part.paths?.includes(path));
  const base = await withEdits(work.base, named);
  const { files, depends } = await takePart(target, base, work.files, part);
  const [plan, edits, submodules, marked] = await Promise.all([
    planTaking(target, now, base, files),
    differences(base, files),
    changedSubmodules(source, work.onDisk),
    markersSince(base, files),
  ]);
  const blocked = new Set(plan.blocked.map(({ path }) => path));
  const touched = edits.filter(({ path }) => !blocked.has(path));
  const isWhole = !part.paths && !part.span && blocked.size === 0;
  // What was dropped stays in the shared version, so that it is no news if a stash brings it back.
  const kept = work.dropped.filter(({ path }) => !edits.some((edit) => edit.path === path));
  const taken =
    isWhole && kept.length === 0
      ? undefined
      : await withEdits(base, [...touched, ...kept], work.files);
  return {
    ...plan,
    ...versionsFor(
      ledger,
      plan,
      source,
      work,
      taken &&
        newVersion(taken, [shared], {
          commit: isWhole
            ? source.head
            : work.foundation === shared?.foundation
              ? shared?.commit
              : work.foundation,
          foundation: work.foundation,
          onto: target.head,
        }),
    ),
    conflicts: plan.conflicts.filter((path) => !blocked.has(path)),
    touched: touched.map(({ path }) => path),
    leftOut: [...unseenFor(work.onDisk, 'repository', 'unreadable'), ...submodules],
    ...{ marked, depends },
    work: { ...work, dropped: work.dropped.filter((edit) => !named.includes(edit)) },
  };
}

/** `base` with a part of the way to `files`. */
async function takePart(
  target: Repository,
  base: Files,
  files: Files,
  { paths, span }: WorkPart,
): Promise<{ files: Files; depends: string[] }> {
  if (!paths && !span) return { files, depends: [] };
  const [from, to] = span ?? [base, files];
  const isAsked = pathTest(paths ?? ['']);
  // A rename is taken whole, by either of its names.
  const asked = new Set(
    (await changesBetween(from, to)).paths.flatMap(({ path, from: old = path }) =>
      isAsked(path) || isAsked(old) ? [path, old] : [],
    ),
  );
  const edits = (await (span ? knownDifferences(from, to) : differences(from, to))).filter(
    ({ path }) => asked.has(path),
  );
  if (!span) return { files: await withEdits(base, edits, to), depends: [] };

  const turn = await withEdits(from, edits, to);
  const merged = await mergeFiles(target, from, base, turn);
  return { files: merged.result, depends: merged.conflicts };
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

/** Where only a part is `taken`, the two share a version of that part, so that the rest stays new. */
function versionsFor(
  ledger: Ledger,
  { target, now, result }: FilePlan,
  { root, head }: Side,
  { files, foundation }: Work,
  taken: Version | undefined,
): Pick<MergePlan, 'ledger' | 'versions'> {
  const theirs = newVersion(files, [tipOf(ledger, root), taken], {
    commit: head,
    foundation,
    of: root,
    onto: target.head,
  });
  const own = { commit: target.head, foundation };
  const before = newVersion(now, [tipOf(ledger, target.root)], own);
  const after = newVersion(result, [before, taken ?? theirs], own);
  return {
    ledger: {
      versions: [...(taken ? [taken] : []), theirs, before, after],
      tips: [
        { root, version: theirs.id },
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
