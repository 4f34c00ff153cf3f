import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ForkmuxError, messageOf } from '../system/errors.ts';
import { namesIn, unlessMissing } from '../system/files.ts';
import { entriesBetween } from './changes.ts';
import { statOf } from './disk.ts';
import { asideOf, changedSince, type Ignored, ignoredSince, moveFiles } from './ignored.ts';
import {
  type Ledger,
  readLedger,
  tipOf,
  updateLedger,
  updateWorktree,
  type Version,
  versionHistory,
  type Worktree,
  worktreeAt,
} from './ledger.ts';
import { type Repository, unpin, withRepository } from './repository.ts';
import { git, tryGit, tryInGitFolder } from './run.ts';
import { advance, filesOf, gitFolder, sideAt } from './versions.ts';
import { includedFiles, submodulesIn } from './worktree-setup.ts';
import { deleteFolder, deleteIdleBranch } from './worktree.ts';

/** How long a removed worktree can still be reopened, compared and merged. */
export const KEPT_DAYS = 30;

/** What removing a worktree would take away. */
export interface WorktreeContents {
  /** Work that no other folder has. */
  unmerged: string[];
  /** Ignored files and folders that have appeared or changed since it was set up. */
  ignored: Ignored[];
  /** Its files now, where they could be read. */
  tree?: string;
}

export async function contentsOf(
  worktree: Worktree,
  ledger = readLedger(),
): Promise<WorktreeContents> {
  // No agent starts in a worktree before it is ready.
  if (!worktree.ready_at && existsSync(worktree.path)) return { unmerged: [], ignored: [] };
  try {
    const side = await sideAt(worktree.path, ledger);
    if (!side && !existsSync(worktree.path)) return { unmerged: [], ignored: [] };
    if (side?.root !== worktree.path) throw new Error('git no longer knows it as a worktree');
    const safe = safeVersion(ledger, worktree);
    const { tree, leftOut } = await filesOf(ledger, side, [safe.tree]);
    const changed = await entriesBetween(gitFolder(side), safe.tree, tree);
    const outside = side.repository && (await outsideTree(worktree, side.repository, tree));
    const unmerged = [...changed.map(({ path }) => path), ...leftOut, ...(outside?.unmerged ?? [])];
    return { unmerged: [...new Set(unmerged)], ignored: outside?.ignored ?? [], tree };
  } catch (error) {
    return { unmerged: [`(unreadable: ${messageOf(error)})`], ignored: [] };
  }
}

export interface Removal extends WorktreeContents {
  removed: boolean;
  /** Its branch stays, as it has commits of its own. */
  keptBranch?: string;
  /** Where its ignored files were put aside. */
  asideIn?: string;
}

/** Removes a worktree if `allow` accepts what it holds at that moment. Its last files are kept. */
export function removeWorktree(
  { path, common }: Worktree,
  allow: (holdings: WorktreeContents) => Promise<boolean> | boolean,
): Promise<Removal> {
  return withRepository(common, async () => {
    const worktree = worktreeAt(path)!;
    const holdings = await contentsOf(worktree);
    if (!(await allow(holdings))) return { ...holdings, removed: false };
    await refuseIfLocked(worktree);

    const { tree } = holdings;
    await updateLedger(async (ledger) => {
      if (tree && tree !== tipOf(ledger, path)?.tree)
        await advance(ledger, { root: path, common }, tree);
    });
    const small = holdings.ignored.filter(({ large }) => !large).map((entry) => entry.path);
    moveFiles(path, asideOf(path), small);
    // A half-deleted folder would pass for work that deletes files, so it goes in one step.
    const trash = `${path}~removed`;
    rmSync(trash, { recursive: true, force: true });
    unlessMissing(() => renameSync(path, trash));
    await deleteFolder(worktree);
    rmSync(trash, { recursive: true, force: true, maxRetries: 3 });
    const keptBranch = (await deleteIdleBranch(worktree)) ? undefined : worktree.branch;
    const discarded = holdings.unmerged.length > 0 || undefined;
    await updateWorktree(path, { removed_at: new Date().toISOString(), discarded });
    return {
      ...holdings,
      removed: true,
      keptBranch,
      asideIn: small.length > 0 ? asideOf(path) : undefined,
    };
  });
}

/** Forgets worktrees that were removed long ago, and the versions that only they needed. */
export async function forgetRemoved(): Promise<void> {
  const limit = new Date(Date.now() - KEPT_DAYS * 86_400_000).toISOString();
  const expired = new Set<string>();
  for (const worktree of readLedger().worktrees) {
    const { path, removed_at, discarded } = worktree;
    if (!removed_at || removed_at > limit || existsSync(path)) continue;
    // Its merge may have been undone since.
    if (discarded || (await contentsOf(worktree)).unmerged.length === 0) expired.add(path);
  }
  if (expired.size === 0) return;
  for (const path of expired) rmSync(asideOf(path), { recursive: true, force: true });

  const dropped = await updateLedger((ledger) => {
    for (const gone of ledger.worktrees.filter(({ path }) => expired.has(path))) {
      for (const fork of ledger.worktrees) if (fork.origin === gone.path) fork.origin = gone.origin;
    }
    ledger.worktrees = ledger.worktrees.filter(({ path }) => !expired.has(path));
    const starts = new Set(ledger.worktrees.map(({ start }) => start));
    const tips = new Set(
      ledger.tips.filter(({ root }) => !expired.has(root)).map((tip) => tip.version),
    );
    // What came before a repository's oldest worktree is no longer the base of any merge.
    const begun = new Set<string>();
    const stale = new Set<Version>();
    for (const version of ledger.versions) {
      if (starts.has(version.id)) begun.add(version.common);
      if (!begun.has(version.common) && !tips.has(version.id)) stale.add(version);
    }
    ledger.versions = ledger.versions.filter((version) => !stale.has(version));
    ledger.tips = ledger.tips.filter(({ root }) => !expired.has(root));
    return [...stale];
  });
  for (const common of new Set(dropped.map((version) => version.common))) {
    await unpin(
      common,
      dropped.filter((version) => version.common === common).map(({ id }) => id),
    );
  }
}

/** Its newest version that lives on in another folder. Its own forks do not count as one. */
function safeVersion(ledger: Ledger, worktree: Worktree): Version {
  const descends = (root: string): boolean => {
    const origin = worktreeAt(root, ledger)?.origin;
    return root === worktree.path || (origin !== undefined && descends(origin));
  };
  const held = new Set(
    ledger.tips
      .filter(({ root }) => !descends(root) && existsSync(root))
      .flatMap(({ root }) => versionHistory(ledger, tipOf(ledger, root))),
  );
  const history = versionHistory(ledger, tipOf(ledger, worktree.path));
  return history.find((version) => held.has(version)) ?? history.at(-1)!;
}

/** What a worktree holds besides the files in its tree. */
async function outsideTree(
  { origin, ready_at, head: start }: Worktree,
  { root, head }: Repository,
  tree: string,
): Promise<WorktreeContents> {
  const since = Date.parse(ready_at!);
  const content = (folder: string, path: string): Buffer =>
    statOf(folder, path)?.isFile() ? readFileSync(join(folder, path)) : Buffer.alloc(0);
  const [ignored, included, submodules, adrift] = await Promise.all([
    ignoredSince(root, since),
    includedFiles(root, existsSync(join(root, '.worktreeinclude')) ? root : origin),
    submodulesIn(root, tree),
    head &&
      head !== start &&
      git(root, ['rev-list', '-1', head, '--not', '--branches', '--tags', '--remotes']),
  ]);
  return {
    ignored,
    unmerged: [
      ...included.filter(
        (path) =>
          changedSince(root, path, since) && !content(root, path).equals(content(origin, path)),
      ),
      ...(await changedSubmodules(
        root,
        submodules.map(([path]) => path),
      )),
      ...(adrift ? ['(commits on no branch)'] : []),
    ],
  };
}

async function changedSubmodules(root: string, paths: string[]): Promise<string[]> {
  const changed: string[] = [];
  for (const path of paths.filter((path) => namesIn(join(root, path)).length > 0)) {
    const ask = (...args: string[]): Promise<string> => git(join(root, path), args);
    const holdsWork =
      !statOf(root, `${path}/.git`) ||
      (await ask('--no-optional-locks', 'status', '--porcelain', '-unormal')) ||
      (await ask(
        'rev-list',
        '-1',
        '--all',
        '--not',
        '--remotes',
        '--tags',
        ...(await clonedAt(join(root, path))),
      ));
    if (holdsWork) changed.push(`${path}/`);
  }
  return changed;
}

// A submodule is often on no branch, and then only the log of its HEAD says where it began.
async function clonedAt(folder: string): Promise<string[]> {
  const { output } = await tryGit(folder, ['rev-list', '--walk-reflogs', 'HEAD']);
  return output.split('\n').filter(Boolean).slice(-1);
}

async function refuseIfLocked({ path, common }: Worktree): Promise<void> {
  const { output } = await tryInGitFolder(common, ['worktree', 'list', '--porcelain']);
  const entry = output.split('\n\n').find((lines) => lines.startsWith(`worktree ${path}\n`));
  if (!entry || !/^locked/m.test(entry)) return;
  throw new ForkmuxError(
    'worktree_locked',
    `The worktree ${path} is locked. Run git worktree unlock on it first.`,
  );
}
