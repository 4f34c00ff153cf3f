import { existsSync } from 'node:fs';
import { newId } from '../system/store.ts';
import { type Capture, captureFiles } from './capture.ts';
import { type Changes, changesBetween } from './changes.ts';
import {
  type Ledger,
  readLedger,
  setTip,
  sharedVersion,
  tipOf,
  type Version,
  versionOf,
  worktreeAt,
} from './ledger.ts';
import { emptyTree, findRepository, pin, type Repository } from './repository.ts';
import { tryGit } from './run.ts';

/** Where a conversation's files are: on disk, or in the last version of a removed worktree. */
export type Side = { root: string; common: string } & (
  { repository: Repository } | { repository?: undefined; tree: string }
);

/** Undefined outside git. */
export async function sideAt(cwd: string, ledger = readLedger()): Promise<Side | undefined> {
  const worktree = worktreeAt(cwd, ledger);
  if (worktree && !existsSync(worktree.path)) {
    const tree = tipOf(ledger, worktree.path)?.tree;
    return tree && existsSync(worktree.common)
      ? { root: worktree.path, common: worktree.common, tree }
      : undefined;
  }
  const repository = await findRepository(worktree?.path ?? cwd);
  return repository && { root: repository.root, common: repository.common, repository };
}

/** A side's files now. Those of its latest version count even where git has come to ignore them. */
export async function filesOf(ledger: Ledger, side: Side, known: string[] = []): Promise<Capture> {
  if (!side.repository) return { tree: side.tree, bytes: 0, leftOut: [], links: [], sparse: false };
  const tip = worktreeAt(side.root, ledger) && tipOf(ledger, side.root);
  return captureFiles(side.repository, { known: tip ? [tip.tree, ...known] : known });
}

/** The tree against which the changes of `theirs` are new to `ours`. */
export async function baseOf(ledger: Ledger, ours: Side, theirs: Side): Promise<string> {
  const version =
    sharedVersion(ledger, ours.root, theirs.root) ??
    versionOf(ledger, worktreeAt(theirs.root, ledger)?.start);
  if (version) return version.tree;
  // Worktrees that the user made have only their commits in common.
  const heads = [ours, theirs].map((side) => side.repository?.head ?? 'HEAD');
  const { output } = await tryGit(gitFolder(ours), ['merge-base', ...heads]);
  return output ? `${output}^{tree}` : emptyTree(gitFolder(ours));
}

/** What a fork has changed since its worktree was made. Undefined where it has no worktree. */
export async function changesIn(cwd: string): Promise<Changes | undefined> {
  const ledger = readLedger();
  const start = versionOf(ledger, worktreeAt(cwd, ledger)?.start);
  const side = start && (await sideAt(cwd, ledger));
  if (!side) return undefined;
  const { tree } = await filesOf(ledger, side, [start.tree]);
  return changesBetween(gitFolder(side), start.tree, tree);
}

/** A folder in which git finds the side's objects. */
export const gitFolder = (side: Side): string =>
  side.repository ? side.root : side.common.replace(/\/\.git$/, '');

/** Makes `tree` a folder's latest version. Call it inside `updateLedger`. */
export async function advance(
  ledger: Ledger,
  { root, common }: { root: string; common: string },
  tree: string,
  takenIn?: Version,
): Promise<Version> {
  const version = await addVersion(ledger, common, tree, [tipOf(ledger, root), takenIn]);
  setTip(ledger, root, version.id);
  return version;
}

export async function addVersion(
  ledger: Ledger,
  common: string,
  tree: string,
  parents: (Version | undefined)[],
): Promise<Version> {
  const version = {
    id: newId(),
    common,
    tree,
    parents: parents.flatMap((parent) => parent?.id ?? []),
    created_at: new Date().toISOString(),
  };
  await pin(common, version.id, tree);
  ledger.versions.push(version);
  return version;
}
