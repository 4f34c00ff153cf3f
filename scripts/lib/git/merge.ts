import { ForkmuxError } from '../system/errors.ts';
import { filesUnder } from '../system/files.ts';
import type { Capture } from './capture.ts';
import { type Changes, changesBetween, entriesBetween, type TreeEntry } from './changes.ts';
import { foldersAbove, isFileAt, statOf } from './disk.ts';
import { readLedger, setTip, tipOf, updateLedger, versionOf } from './ledger.ts';
import type { Repository } from './repository.ts';
import { git, withScratchFile } from './run.ts';
import { type MergedTree, mergeTrees } from './three-way.ts';
import { addVersion, advance, baseOf, filesOf, type Side } from './versions.ts';

/** What writing `result` over a folder's files would do. */
export interface FilePlan extends MergedTree {
  target: Repository;
  /** The folder's files now. */
  ours: Capture;
  changes: Changes;
  /** Ignored files and folders that stand where the result has a file. */
  obstacles: string[];
}

export interface MergePlan extends FilePlan {
  source: Side;
  theirs: string;
  /** The files that the source has changed since it was last merged. */
  touched: string[];
  /** The source's changes that no merge carries: submodules and nested repositories. */
  leftOut: string[];
}

/** The versions on either side of a merge, by which it is undone. */
export interface MergedVersions {
  before: string;
  after: string;
}

/** Merges in git's object store and changes no file. Plan and apply inside `withRepository`. */
export async function planMerge(target: Repository, source: Side): Promise<MergePlan> {
  const ledger = readLedger();
  const side = { ...target, repository: target };
  const base = await baseOf(ledger, side, source);
  const theirs = await filesOf(ledger, source, [base]);
  const ours = await filesOf(ledger, side, [base, theirs.tree]);
  const plan = await planFiles(
    target,
    ours,
    await mergeTrees(target.root, base, ours.tree, theirs.tree),
  );
  const entries = await entriesBetween(target.root, base, theirs.tree);
  const submodules = entries.filter((entry) => entry.submodule).map(({ path }) => path);
  return {
    ...plan,
    source,
    theirs: theirs.tree,
    touched: entries.map(({ path }) => path),
    leftOut: [...theirs.leftOut, ...submodules],
  };
}

/**
 * Writes a planned merge to the files. `announce` runs before the first write, so that a merge
 * which is cut short can be undone. The source counts as merged only after `countAsMerged`.
 */
export async function applyMerge(
  plan: MergePlan,
  announce: (versions: MergedVersions) => Promise<void>,
): Promise<void> {
  const { target } = plan;
  const versions = await updateLedger(async (ledger) => {
    const theirs = await advance(ledger, plan.source, plan.theirs);
    const before = await advance(ledger, target, plan.ours.tree);
    const after = await addVersion(ledger, target.common, plan.result, [before, theirs]);
    return { before: before.id, after: after.id };
  });
  await announce(versions);
  await writeFiles(plan);
}

/** Safe to run again. If the folder has a later version by now, the source stays unmerged. */
export function countAsMerged(root: string, { before, after }: MergedVersions): Promise<void> {
  return updateLedger((ledger) => {
    if (tipOf(ledger, root)?.id === before) setTip(ledger, root, after);
  });
}

/**
 * Plans to take merges out again, newest first, and keep what was edited since. With `exactly`, the
 * files go back to what they were before the oldest instead.
 */
export async function planUndo(
  target: Repository,
  merges: MergedVersions[],
  exactly = false,
): Promise<FilePlan> {
  const ledger = readLedger();
  const treeOf = (id: string): string => {
    const tree = versionOf(ledger, id)?.tree;
    if (tree) return tree;
    throw new ForkmuxError(
      'merge_too_old',
      'The last merge can no longer be undone: gc has forgotten its worktree. Use the snapshot that was saved before it: see forkmux snapshots.',
    );
  };
  const steps = merges.map(({ before, after }) => [treeOf(before), treeOf(after)] as const);
  const ours = await filesOf(ledger, { ...target, repository: target }, steps.flat());
  let merged: MergedTree = { result: ours.tree, conflicts: [] };
  for (const [before, after] of steps) {
    if (exactly) merged.result = before;
    else if (merged.conflicts.length === 0)
      merged = await mergeTrees(target.root, after, merged.result, before);
  }
  return planFiles(target, ours, merged);
}

export async function applyUndo(plan: FilePlan, { before }: MergedVersions): Promise<void> {
  // First, so that the fork never counts as merged while its work is not there.
  await updateLedger(async (ledger) => {
    const { root, common } = plan.target;
    const earlier = versionOf(ledger, before)!;
    const version = await addVersion(ledger, common, earlier.tree, [earlier]);
    version.replaces = tipOf(ledger, root)?.id;
    setTip(ledger, root, version.id);
  });
  await writeFiles(plan);
}

async function planFiles(target: Repository, ours: Capture, merged: MergedTree): Promise<FilePlan> {
  const [changes, entries] = await Promise.all([
    changesBetween(target.root, ours.tree, merged.result),
    entriesBetween(target.root, ours.tree, merged.result),
  ]);
  return { target, ours, ...merged, changes, obstacles: obstaclesTo(target.root, entries) };
}

// git takes ignored files for expendable, and would write over them.
function obstaclesTo(root: string, entries: TreeEntry[]): string[] {
  const leaving = new Set(entries.filter(({ status }) => status === 'D').map(({ path }) => path));
  const found = entries
    .filter(({ status, submodule }) => (submodule ? status === 'T' : status === 'A'))
    .flatMap(({ path }) => {
      const file = foldersAbove(path).findLast(
        (above) => statOf(root, above)?.isDirectory() === false,
      );
      return [...filesUnder(root, file ?? path)].every((each) => leaving.has(each))
        ? []
        : [file ?? path];
    });
  return [...new Set(found)];
}

// A scratch index of the files as they were captured lets git refuse any that has changed since.
async function writeFiles({ target: { root }, ours, result }: FilePlan): Promise<void> {
  const entries = await entriesBetween(root, ours.tree, result);
  if (entries.length === 0) return;
  await withScratchFile(async (index) => {
    const run = (args: string[], paths?: string[]): Promise<string> =>
      git(root, ['-c', 'core.sparseCheckout=false', ...args], { index, paths });
    const present = entries.map(({ path }) => path).filter((path) => isFileAt(root, path));
    await run(['read-tree', ours.tree]);
    await run(['update-index', '--add', '--replace', '-z', '--stdin'], present);
    await run(['read-tree', '-m', '-u', ours.tree, result]);
  });
}
