/** What a fork has done, which `diff`, `compare`, `merge`, the digest and `gc` all take from here. */
import { type Changes, changesBetween } from './changes.ts';
import {
  type Ledger,
  readLedger,
  sharedVersion,
  storedIn,
  type Version,
  versionOf,
  worktreeAt,
} from './ledger.ts';
import { emptyTree } from './repository.ts';
import { tryGit } from './run.ts';
import { filledFrom } from './shadow/edits.ts';
import { type Files, modesThatDiffer, notesOf, saveNotes } from './shadow/files.ts';
import { asOnDisk, inShadow } from './shadow/filters.ts';
import { shadowOf } from './shadow/shadow.ts';
import { blobsAt } from './shadow/trees.ts';
import { filesOf, type Side, sideAt } from './sides.ts';

/** A side's work is the way from `base` to `files`. */
export interface Work {
  base: Files;
  files: Files;
  /** The folder as it is, where `files` also has what was not looked at. */
  onDisk: Files;
}

/** The version that `theirs` last shared with `ours`. Worktrees that the user made may have none. */
export const sharedWith = (ledger: Ledger, ours: Side, theirs: Side): Version | undefined =>
  sharedVersion(ledger, ours.root, theirs.root) ??
  versionOf(ledger, worktreeAt(theirs.root, ledger)?.start);

/** What `theirs` has done since a version, as news to `ours`. */
export async function workSince(
  version: Version | undefined,
  theirs: Side,
  ours: Side,
): Promise<Work> {
  const { repository } = theirs;
  const onDisk = await filesOf(theirs);
  const stored = storedIn(version);
  const base = stored
    ? await inShadow(repository, stored, onDisk)
    : await asOnDisk(repository, await commonCommit(ours, theirs), onDisk);
  return { base, files: await withModesOf(base, await filledFrom(base, onDisk)), onDisk };
}

/** What a fork has changed since its worktree was made. Undefined where it has no worktree. */
export async function changesIn(cwd: string): Promise<Changes | undefined> {
  const ledger = readLedger();
  const start = versionOf(ledger, worktreeAt(cwd, ledger)?.start);
  const side = start && (await sideAt(cwd, ledger));
  if (!side) return undefined;
  const { base, files } = await workSince(start, side, side);
  return changesBetween(base, files);
}

async function commonCommit(ours: Side, theirs: Side): Promise<string> {
  const { root } = ours.repository;
  const heads = [ours, theirs].map((side) => side.repository.head ?? 'HEAD');
  return (await tryGit(root, ['merge-base', ...heads])).output || emptyTree(root);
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
