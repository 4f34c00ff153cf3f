/** What a fork has done, which `diff`, `compare`, `merge`, the digest and `gc` all take from here. */
import { ForkmuxError } from '../../system/errors.ts';
import { shortPath } from '../../system/paths.ts';
import { type Changes, changesBetween } from '../changes.ts';
import {
  type Ledger,
  readLedger,
  sharedVersion,
  storedIn,
  tipOf,
  type Version,
  versionHistory,
  versionOf,
  type Worktree,
  worktreeAt,
} from '../ledger.ts';
import { emptyTree } from '../repository.ts';
import { tryGit } from '../run.ts';
import { differences, filledFrom, reversed, withEdits } from '../shadow/edits.ts';
import { type Files, modesThatDiffer, notesOf, saveNotes } from '../shadow/files.ts';
import { asOnDisk, inShadow } from '../shadow/filters.ts';
import { seeingShadow, shadowOf } from '../shadow/shadow.ts';
import { blobsAt, type Edit, editsBetween, editsIn } from '../shadow/trees.ts';
import { filesOf, type Side, sideAt } from '../sides.ts';
import { mergeFiles, unlessTooOld } from '../three-way.ts';
import { type Commit, commitsOf, mergeBase, stashedIn, unfinishedIn } from './commits.ts';
import { droppedFrom } from './dropped.ts';
import { following } from './follow.ts';

/** A side's work is the way from `base` to `files`. */
export interface Work {
  base: Files;
  files: Files;
  /** The folder as it is, where `files` also has what was not looked at. */
  onDisk: Files;
  /** Its newest commit that is not its own. */
  foundation: string | undefined;
  /** Its own commits that the other side lacks, oldest first. */
  commits: Commit[];
  /** Uncommitted work that it got and has only put aside. `base` is without these edits. */
  dropped: Edit[];
  /** The paths in its stashes, which are not in `files`. */
  stashed: string[];
}

/** The version that `theirs` last shared with `ours`. Worktrees that the user made may have none. */
export const sharedWith = (ledger: Ledger, ours: Side, theirs: Side): Version | undefined =>
  sharedVersion(ledger, ours.root, theirs.root) ??
  versionOf(ledger, worktreeAt(theirs.root, ledger)?.start);

/** The files that a worktree last got from its parent. All since is its own work, merged or not. */
export function startOf(ledger: Ledger, { path, origin, start }: Worktree): Version {
  const first = versionOf(ledger, start)!;
  const isLater = ({ of, tree, created_at }: Version): unknown =>
    of === origin && tree && created_at > first.created_at;
  return versionHistory(ledger, tipOf(ledger, path)).find(isLater) ?? first;
}

/**
 * What `theirs` has done since a version, as news to `ours`. The version is first brought up to the
 * commits that both now have, so that a rebase, or a merge that git made, is nobody's work.
 */
export async function workSince(
  version: Version | undefined,
  theirs: Side,
  ours: Side,
  ledger = readLedger(),
): Promise<Work> {
  const { repository, head } = theirs;
  const { root } = repository;
  const worktree = worktreeAt(theirs.root, ledger);
  const stored = storedIn(version);
  const [onDisk, past, inherited, stashed] = await Promise.all([
    filesOf(theirs),
    pastOf(theirs, ours, stored && { foundation: worktree?.head, ...version }),
    worktree && inheritedBy(worktree, ledger, root),
    stashedIn(repository, worktree?.branch, Date.parse(worktree?.created_at ?? '') || 0),
  ]);
  const { foundation } = past;
  const then = stored
    ? await inShadow(repository, stored, onDisk)
    : await asOnDisk(repository, foundation ?? (await emptyTree(root)), onDisk);
  const base = await following(repository, then, past, onDisk);
  const files = await withModesOf(base, await filledFrom(base, onDisk));
  const dropped =
    foundation && head
      ? await droppedFrom(repository, base, files, {
          foundation,
          inherited: inherited ?? [],
          stashed,
        })
      : [];
  const { commits } = past;
  return {
    base: await withEdits(base, dropped.map(reversed)),
    files,
    onDisk,
    foundation,
    commits,
    dropped,
    stashed,
  };
}

/** All that a fork has done in its worktree, merged or not. Undefined where it has no worktree. */
export async function changesIn(cwd: string): Promise<Changes | undefined> {
  const ledger = readLedger();
  const worktree = worktreeAt(cwd, ledger);
  const side = worktree && (await sideAt(cwd, ledger));
  if (!side || (await unfinishedAt(side))) return undefined;
  const parent = (await originOf(worktree, ledger)) ?? side;
  const { base, files } = await workSince(startOf(ledger, worktree), side, parent, ledger);
  return changesBetween(base, files);
}

/** The folder that a worktree was made from, while it is one of the same repository. */
export async function originOf(
  { origin, common }: Worktree,
  ledger: Ledger,
): Promise<Side | undefined> {
  const side = await sideAt(origin, ledger);
  return side?.common === common ? side : undefined;
}

/** The paths of that work which a folder lacks. It may have got the others in any way, even by hand. */
export async function lackedBy(
  ours: Side | undefined,
  { base, files }: Pick<Work, 'base' | 'files'>,
): Promise<string[]> {
  const changed = (await differences(base, files)).map(({ path }) => path);
  if (changed.length === 0 || !ours || ours.removed) return changed;
  const now = await filledFrom(base, await filesOf(ours));
  const merged = await mergeFiles(ours.repository, base, now, files).catch(unlessTooOld);
  if (!merged) return changed;
  const lacking = new Set([
    ...merged.conflicts,
    ...(await differences(now, merged.result)).map(({ path }) => path),
  ]);
  // After a rename there, a path has another name than it has here.
  const named = changed.filter((path) => lacking.has(path));
  return named.length < lacking.size ? changed : named;
}

export const unfinishedAt = async ({ removed, repository }: Side): Promise<string | undefined> =>
  removed ? undefined : unfinishedIn(repository);

export async function refuseUnfinished(side: Side, name: string): Promise<void> {
  const what = await unfinishedAt(side);
  if (!what) return;
  throw new ForkmuxError(
    'git_unfinished',
    `"${name}" is in the middle of ${what}, in ${shortPath(side.repository.root)}. Finish or abort that there, then try again.`,
  );
}

interface Past extends Pick<Work, 'foundation' | 'commits'> {
  /** What commits have changed under the version since it was made, and the commit that they start at. */
  moves: Edit[];
  from: string;
}

async function pastOf(
  theirs: Side,
  ours: Side,
  then?: Pick<Version, 'foundation' | 'commit' | 'onto'>,
): Promise<Past> {
  const { head, repository } = theirs;
  const { root } = repository;
  const other = ours.root === theirs.root ? undefined : ours.head;
  const shared = await mergeBase(root, head, other, then?.foundation);
  const foundation = shared ?? then?.foundation;
  const had = then?.commit ?? then?.foundation;
  let from = then ? then.foundation : foundation;
  // The version also had the commits of its own side, which may be shared by now.
  if (from !== foundation && had !== from && (await mergeBase(root, foundation, from)) === from)
    from = (await mergeBase(root, foundation, had)) ?? from;

  const start = from ?? (await emptyTree(root));
  const [moves, own] = await Promise.all([
    shared ? editsBetween(root, start, shared) : [],
    commitsOf(root, head, [foundation]),
  ]);
  const known = own.findIndex(({ id }) => id === had) + 1;
  const { taken, commits } = await copiedInto(root, other, [foundation, then?.onto], own);
  const news = new Set(own.slice(known).flatMap(({ edits }) => edits));
  const last = new Map(
    [...moves, ...taken.filter((edit) => news.has(edit))].map((edit) => [edit.path, edit]),
  );
  return { foundation, commits, from: start, moves: [...last.values()] };
}

/**
 * A squash or a cherry-pick leaves no trace but the content. Gives the edits of those commits that the
 * other side has had in exactly that form `since` those commits, and the commits from the first that it has not.
 */
async function copiedInto(
  root: string,
  other: string | undefined,
  since: (string | undefined)[],
  own: Commit[],
): Promise<{ taken: Edit[]; commits: Commit[] }> {
  const edits = own.flatMap((commit) => commit.edits);
  const paths = [...new Set(edits.map(({ path }) => path))];
  const theirs =
    paths.length > 0 ? await commitsOf(root, other, since, paths.length > 200 ? [] : paths) : [];
  const keyOf = ({ path, after }: Edit): string => `${after?.mode} ${after?.id} ${path}`;
  const seen = new Set(theirs.flatMap((commit) => commit.edits).map(keyOf));
  const taken = edits.filter((edit) => seen.has(keyOf(edit)));
  const order = new Map(edits.map((edit, at) => [edit, at]));
  const upTo = new Map(taken.map((edit) => [edit.path, order.get(edit)!]));
  const first = own.findIndex(
    (commit) =>
      commit.edits.length === 0 ||
      commit.edits.some((edit) => !(order.get(edit)! <= (upTo.get(edit.path) ?? -1))),
  );
  return { taken, commits: first < 0 ? [] : own.slice(first) };
}

async function inheritedBy(worktree: Worktree, ledger: Ledger, root: string): Promise<Edit[]> {
  const start = startOf(ledger, worktree);
  const foundation = start.foundation ?? worktree.head;
  if (!foundation || !start.tree) return [];
  const { output } = await tryGit(seeingShadow(worktree.common, root), [
    'diff-tree',
    '-r',
    '-z',
    foundation,
    start.tree,
  ]);
  return editsIn(output);
}

/** git and many editors write a file anew with the usual mode, which is no wish to open a private one. */
async function withModesOf(base: Files, files: Files): Promise<Files> {
  const [old, now] = [notesOf(base), notesOf(files)];
  const usual = 0o666 & ~process.umask();
  const usualNow = modesThatDiffer(old, now).filter(
    (path) => old.modes.has(path) && ((now.modes.get(path) ?? ~now.umask) & 0o666) === usual,
  );
  const present = await blobsAt(shadowOf(files.common), files.tree, usualNow);
  const reset = usualNow.filter((path) => present.has(path));
  if (reset.length === 0) return files;
  const modes = new Map([
    ...now.modes,
    ...reset.map((path) => [path, old.modes.get(path)!] as const),
  ]);
  return { ...files, notes: saveNotes(files.common, { ...now, modes }) };
}
