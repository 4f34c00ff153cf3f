import { existsSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ForkmuxError } from '../system/errors.ts';
import { isFolder, makeFolder, realPath } from '../system/files.ts';
import { dataPath } from '../system/paths.ts';
import { captureFiles } from './capture.ts';
import { takeBackIgnored } from './ignored.ts';
import {
  type Ledger,
  readLedger,
  setTip,
  tipOf,
  updateLedger,
  updateWorktree,
  versionHistory,
  versionOf,
  type Worktree,
  worktreeAt,
} from './ledger.ts';
import {
  emptyTree,
  findRepository,
  hasObject,
  pin,
  type Repository,
  repositoryKey,
  scratchCommit,
  withRepository,
} from './repository.ts';
import { git, type Outcome, tryInGitFolder } from './run.ts';
import { addVersion, advance, filesOf } from './versions.ts';
import { copyIncluded, copyLinks, fillSubmodules, hideLinks, runSetup } from './worktree-setup.ts';

/** Files as they once were, which a snapshot holds. */
export interface EarlierFiles {
  /** The folder that they were in. */
  root: string;
  tree: string;
  head?: string;
  created_at: string;
}

export interface WorktreeRequest extends Pick<Worktree, 'name' | 'path' | 'branch'> {
  /** The user's set-up command. */
  setup?: string;
  /** Start from these rather than from the files as they are. */
  from?: EarlierFiles;
}

/** The path and branch that a fork of this name would get. It changes nothing. */
export async function placeFor(
  { root, common }: Repository,
  name: string,
): Promise<{ path: string; branch: string }> {
  const ledger = readLedger();
  const format = '--format=%(refname:lstrip=2)';
  const listed = await git(root, [
    'for-each-ref',
    format,
    'refs/heads/forkmux*',
    'refs/heads/forkmux/',
  ]);
  // Some file systems do not tell case apart.
  const branches = listed.toLowerCase().split('\n');
  const project = basename(common.replace(/\/?\.git$/, '')).replace(/[^\p{L}\p{N}._-]/gu, '-');
  const folder = join(realPath(dataPath()), 'worktrees', `${project}-${repositoryKey(common)}`);
  // git allows neither `..` nor these endings in a branch, nor a branch below another.
  const stem = name.replace(/\.(?=\.|lock$|$)/g, '-');
  const prefix = branches.includes('forkmux') ? 'forkmux-' : 'forkmux/';
  for (let count = 1; ; count++) {
    const leaf = count === 1 ? stem : `${stem}-${count}`;
    const [path, branch] = [join(folder, leaf), prefix + leaf];
    const taken =
      existsSync(path) ||
      branches.some((other) => `${other}/`.startsWith(`${branch.toLowerCase()}/`)) ||
      ledger.worktrees.some((other) => other.path.toLowerCase() === path.toLowerCase());
    if (!taken) return { path, branch };
  }
}

/**
 * Gives a fork its own folder and branch. The branch starts at the parent's commit, and what was
 * uncommitted there is uncommitted here. If a step fails, nothing is left behind.
 */
export async function createWorktree(
  parent: Repository,
  { name, path, branch, setup, from }: WorktreeRequest,
): Promise<Worktree & { leftOut: string[] }> {
  const { root, common } = parent;
  if (from && !(await hasObject(root, from.tree))) {
    throw new ForkmuxError(
      'files_gone',
      `The repository at ${root} does not hold the files that were saved from ${from.root}. Fork without --worktree to get the conversation alone.`,
    );
  }
  const earlierHead = from && (!from.head || (await hasObject(root, from.head)));
  const head = earlierHead ? from.head : parent.head;

  const { worktree, tree, now } = await withRepository(common, async () => {
    const now = await filesOf(readLedger(), { root, common, repository: parent });
    return updateLedger(async (ledger) => {
      if (worktreeAt(path, ledger)) {
        throw new ForkmuxError(
          'name_taken',
          `Another fork named "${name}" has just been started in this repository. Try again.`,
        );
      }
      const start = from
        ? await earlierVersion(ledger, parent, from, now.tree)
        : await advance(ledger, parent, now.tree);
      const { id, created_at } = start;
      const worktree = { name, path, branch, common, origin: root, head, start: id, created_at };
      ledger.worktrees.push({ ...worktree, maker: process.pid });
      setTip(ledger, path, id);
      return { worktree, tree: start.tree, now };
    });
  });

  try {
    const settled = await fill(worktree, parent, { tree, links: now.links, setup });
    // What the set-up made is not the fork's work, so it counts as there from the start.
    if (settled !== tree) {
      await pin(common, worktree.start, settled);
      await updateLedger((ledger) => void (versionOf(ledger, worktree.start)!.tree = settled));
    }
    return { ...(await markReady(worktree)), leftOut: from ? [] : now.leftOut };
  } catch (error) {
    await abandonWorktree(worktree);
    throw error;
  }
}

/** Brings a removed worktree back with the files that it last had. */
export async function restoreWorktree(worktree: Worktree, setup?: string): Promise<void> {
  const { path, origin } = worktree;
  const parent = await repositoryOf(worktree);
  const tree = tipOf(readLedger(), path)?.tree;
  if (!tree || !parent) {
    throw new ForkmuxError(
      'files_gone',
      `The worktree ${path} was removed, and its repository is no longer at ${origin}. Fork the conversation into another folder with --dir.`,
    );
  }
  const { links } = await captureFiles(parent, { newBytes: 0 });
  const head =
    worktree.head && (await hasObject(parent.root, worktree.head)) ? worktree.head : parent.head;
  await updateWorktree(path, { head, ready_at: undefined, maker: process.pid });
  await deleteFolder(worktree);
  try {
    await fill({ ...worktree, head }, parent, { tree, links, setup });
    await markReady(worktree);
  } catch (error) {
    await deleteFolder(worktree);
    throw error;
  }
  takeBackIgnored(path);
}

/** A folder of the repository that a worktree came from, which need not exist itself. */
export async function repositoryOf({ origin, common }: Worktree): Promise<Repository | undefined> {
  const found = await findRepository(isFolder(origin) ? origin : dirname(common));
  return found?.common === common ? found : undefined;
}

/** Takes back a worktree that no agent has worked in. */
export async function abandonWorktree(worktree: Worktree): Promise<void> {
  await deleteFolder(worktree);
  await deleteIdleBranch(worktree);
  await updateLedger((ledger) => {
    ledger.worktrees = ledger.worktrees.filter(({ path }) => path !== worktree.path);
    setTip(ledger, worktree.path, undefined);
  });
}

/** Not `git worktree prune`, which would also forget the user's worktrees on unmounted disks. */
export async function deleteFolder({ path, common }: Worktree): Promise<void> {
  rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  await tryInGitFolder(common, ['worktree', 'remove', '--force', path]);
}

/** A worktree names its repository by path, so it has to be told of a rename. */
export async function repairWorktree({ path, common }: Worktree): Promise<void> {
  await tryInGitFolder(common, ['worktree', 'repair', path]);
}

/** Deletes the branch unless it holds commits that no other branch has. Says whether it is gone. */
export async function deleteIdleBranch({ common, branch, head }: Worktree): Promise<boolean> {
  const run = (...args: string[]): Promise<Outcome> => tryInGitFolder(common, args);
  const ref = `refs/heads/${branch}`;
  if ((await run('rev-parse', '--verify', ref)).status !== 0) return true;
  const others = [`--exclude=${branch}`, '--branches', ...(head ? [head] : [])];
  const own = await run('rev-list', '-1', ref, '--not', ...others, '--');
  return own.status === 0 && !own.output && (await run('branch', '-D', branch)).status === 0;
}

const markReady = ({ path }: Worktree): Promise<Worktree> =>
  updateWorktree(path, {
    ready_at: new Date().toISOString(),
    removed_at: undefined,
    discarded: undefined,
  });

// The parent has been through those files, so it takes the version in as its own past, unless they
// hold a merge that it has undone.
async function earlierVersion(
  ledger: Ledger,
  parent: Repository,
  from: EarlierFiles,
  now: string,
): ReturnType<typeof addVersion> {
  let before = tipOf(ledger, from.root);
  while (before && before.created_at > from.created_at)
    before = versionOf(ledger, before.replaces ?? before.parents[0]);
  const version = await addVersion(ledger, parent.common, from.tree, [before]);
  const isOwnPast = !before || versionHistory(ledger, tipOf(ledger, parent.root)).includes(before);
  if (from.root === parent.root && isOwnPast) await advance(ledger, parent, now, version);
  return version;
}

/** Gives the tree that the folder holds at the end. */
async function fill(
  worktree: Worktree,
  parent: Repository,
  { tree, links, setup }: { tree: string; links: string[]; setup?: string },
): Promise<string> {
  const { path } = worktree;
  const head = await withRepository(worktree.common, () => register(worktree, parent));
  await git(path, ['-c', 'checkout.workers=0', 'read-tree', '--reset', '-u', tree]);
  await git(path, ['read-tree', ...(head ? ['--reset', head] : ['--empty'])]);
  await Promise.all([copyIncluded(parent.root, path), fillSubmodules(parent.root, path)]);
  copyLinks(parent.root, path, links);
  if (setup) await runSetup(setup, worktree, parent.root);

  const sparse = existsSync(join(parent.gitDir, 'info/sparse-checkout'));
  const settled =
    setup || sparse
      ? await captureFiles((await findRepository(path))!, { known: [tree] })
      : { tree, links };
  await hideLinks(worktree, settled.links);
  return settled.tree;
}

/** Makes the empty worktree, and gives the commit that it is on. */
async function register(
  { path, branch, head }: Worktree,
  { root }: Repository,
): Promise<string | undefined> {
  const add = (...args: string[]): Promise<string> =>
    git(root, ['worktree', 'add', '--quiet', '--no-checkout', ...args]);
  const ref = `refs/heads/${branch}`;
  makeFolder(dirname(path));
  if (await hasObject(root, ref)) return add(path, branch).then(() => ref);
  if (head) return add('--no-track', '-b', branch, path, head).then(() => head);
  // Before git 2.42 a worktree cannot start without a commit.
  await add('--detach', path, await scratchCommit(root, await emptyTree(root)));
  await git(path, ['symbolic-ref', 'HEAD', ref]);
  return undefined;
}
