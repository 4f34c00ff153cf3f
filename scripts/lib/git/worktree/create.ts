import { chmodSync, existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { loadConfig } from '../../config/load.ts';
import { ForkmuxError } from '../../system/errors.ts';
import { makeFolder, realPath, replaceFile } from '../../system/files.ts';
import { dataPath, isWithin, userPath } from '../../system/paths.ts';
import { oneLine } from '../../system/text.ts';
import { pause } from '../../system/wait.ts';
import { CLOCK_MS, statOf } from '../disk.ts';
import {
  applyChange,
  type Ledger,
  newVersion,
  onCommit,
  readLedger,
  setTip,
  tipOf,
  updateLedger,
  updateWorktree,
  type Version,
  versionHistory,
  versionOf,
  type Worktree,
  worktreeAt,
} from '../ledger.ts';
import {
  emptyTree,
  findRepository,
  hasObject,
  isBranchName,
  type Repository,
  repositoryKey,
  scratchCommit,
  unpin,
} from '../repository.ts';
import { git, tryGit, tryInGitFolder } from '../run.ts';
import { captureFiles, captureWhole, checkOut } from '../shadow/capture.ts';
import { withEdits } from '../shadow/edits.ts';
import {
  type Files,
  filesIn,
  isSame,
  leftOutOf,
  modeOf,
  notesOf,
  type StoredFiles,
  unseenFor,
} from '../shadow/files.ts';
import { copyIndex, inShadow } from '../shadow/filters.ts';
import { shadowOf } from '../shadow/shadow.ts';
import { blobsAt } from '../shadow/trees.ts';
import { filesOf, sideAt } from '../sides.ts';
import { withWriter } from '../write/writer.ts';
import { deleteFolder, deleteIdleBranch } from './discard.ts';
import { equip, type Equipment, linkGitFiles } from './equip.ts';
import { forgetWorktree } from './forget.ts';
import { takeBackIgnored } from './ignored.ts';
import { copyIncluded, copyLinks, fillSubmodules, hideLinks, runSetup } from './setup.ts';

/** Files as they once were, which a checkpoint or snapshot holds. */
export interface EarlierFiles extends StoredFiles {
  /** The folder that they were in. */
  root: string;
  head?: string;
  created_at: string;
}

export interface WorktreeRequest
  extends Pick<Worktree, 'name' | 'path' | 'branch' | 'scratch' | 'base'>, Equipment {
  /** Start from these rather than from the files as they are. */
  from?: EarlierFiles;
}

/** The path and branch that a fork of this name would get. It changes nothing. */
export async function placeFor(
  { root, common }: Repository,
  name: string,
): Promise<{ path: string; branch: string }> {
  const ledger = readLedger();
  const { worktreeFolder, branchPrefix } = loadConfig();
  const listed = await git(root, ['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads/']);
  // Some file systems do not tell case apart.
  const branches = listed.toLowerCase().split('\n');
  const main = common.replace(/\/?\.git$/, '');
  const project = basename(main).replace(/[^\p{L}\p{N}._-]/gu, '-');
  const above = realPath(worktreeFolder ? userPath(worktreeFolder, main) : dataPath('worktrees'));
  const folder = join(above, `${project}-${repositoryKey(common)}`);
  // git allows neither `..` nor these endings in a branch, nor a branch below another.
  const stem = name.replace(/\.(?=\.|lock$|$)/g, '-');
  const isBelowBranch = branches.some((other) =>
    branchPrefix.toLowerCase().startsWith(`${other}/`),
  );
  const prefix = isBelowBranch ? branchPrefix.replaceAll('/', '-') : branchPrefix;
  if (branchPrefix !== 'forkmux/' && !(await isBranchName(prefix + stem))) {
    throw new ForkmuxError(
      'bad_setting',
      `branchPrefix cannot be "${oneLine(branchPrefix)}": git allows no branch named ${oneLine(prefix + stem)}. Correct it with forkmux config.`,
    );
  }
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
  { name, path, branch, from, scratch, base, ...equipment }: WorktreeRequest,
): Promise<Worktree & { leftOut: string[] }> {
  const { root, common } = parent;
  if (from && !(from.notes ? from.common === common : await hasObject(root, from.tree))) {
    throw new ForkmuxError(
      'files_gone',
      `The repository at ${root} does not hold the files that were saved from ${from.root}. Fork without --worktree to get the conversation alone.`,
    );
  }
  const earlierHead = from && (!from.head || (await hasObject(root, from.head)));
  const head = earlierHead ? from.head : parent.head;

  const { worktree, files, now } = await withWriter(common, async () => {
    const now = await captureWhole(parent);
    const files = from ? await withLargeOf(now, await inShadow(parent, from, now)) : now;
    return updateLedger((ledger) => {
      if (worktreeAt(path, ledger)) {
        throw new ForkmuxError(
          'name_taken',
          `Another fork named "${name}" has just been started in this repository. Try again.`,
        );
      }
      const { id, created_at } = addStart(
        ledger,
        parent,
        now,
        from && { ...from, ...files, head },
        base,
      );
      const worktree = { name, path, branch, common, origin: root, head, start: id, created_at };
      ledger.worktrees.push({ ...worktree, maker: process.pid, scratch, base });
      setTip(ledger, path, id);
      return { worktree, files, now };
    });
  });

  try {
    const settled = await fill(worktree, parent, files, now, equipment);
    // What the set-up made is not the fork's work, so it counts as there from the start.
    if (!isSame(settled, files))
      await updateLedger((ledger) =>
        Object.assign(versionOf(ledger, worktree.start)!, filesIn(settled)),
      );
    return { ...(await markReady(worktree)), leftOut: leftOutOf(files) };
  } catch (error) {
    await abandonWorktree(worktree);
    throw error;
  }
}

/** A checkpoint leaves large files out, and a project may not work without them. They come as they are now. */
export async function withLargeOf(now: Files, earlier: Files): Promise<Files> {
  const blobs = await blobsAt(shadowOf(now.common), now.tree, unseenFor(earlier, 'large'));
  return withEdits(
    earlier,
    Array.from(blobs, ([path, { id, mode }]) => ({
      path,
      after: { id, mode: modeOf(notesOf(now), path, mode) },
    })),
  );
}

/** Brings a removed worktree back with the files that it last had. */
export async function restoreWorktree(
  worktree: Worktree,
  equipment: Equipment = {},
): Promise<void> {
  const { path, origin, common } = worktree;
  const found = await withWriter(common, async () => {
    const side = await sideAt(path);
    return side && { side, files: await filesOf(side) };
  });
  if (!found) {
    throw new ForkmuxError(
      'files_gone',
      `The worktree ${path} was removed, and its repository is no longer at ${origin}. Fork the conversation into another folder with --dir.`,
    );
  }
  const { side, files } = found;
  const parent = side.repository;
  if (!side.removed) {
    throw new ForkmuxError(
      'no_folder',
      `The worktree ${path} has been moved to ${parent.root}. Move it back with git worktree move, or fork the conversation there with --dir.`,
    );
  }
  const now = await captureFiles(parent);
  const head = side.head ?? parent.head;
  await updateWorktree(path, { ready_at: undefined, maker: process.pid });
  await deleteFolder(worktree);
  try {
    await fill({ ...worktree, head }, parent, files, now, equipment);
    await markReady(worktree);
  } catch (error) {
    await deleteFolder(worktree);
    throw error;
  }
  takeBackIgnored(path);
}

/** Takes back a worktree that no agent has worked in. */
export async function abandonWorktree(worktree: Worktree): Promise<void> {
  await deleteFolder(worktree);
  await deleteIdleBranch(worktree);
  await unpin(
    worktree.common,
    await updateLedger((ledger) => forgetWorktree(ledger, worktree.path)),
  );
}

/** A worktree names its repository by path, so it has to be told of a rename. */
export async function repairWorktree({ path, common }: Worktree): Promise<void> {
  await tryInGitFolder(common, ['worktree', 'repair', path]);
}

/** A file's clock lags by up to a tick. After that wait, whatever is written counts as newer. */
async function markReady({ path }: Worktree): Promise<Worktree> {
  const ready = { ready_at: new Date().toISOString(), removed_at: undefined, discarded: undefined };
  const [worktree] = await Promise.all([updateWorktree(path, ready), pause(CLOCK_MS)]);
  return worktree;
}

function addStart(
  ledger: Ledger,
  { root, head }: Repository,
  now: Files,
  from?: EarlierFiles,
  base?: string,
): Version {
  const tip = tipOf(ledger, root);
  const advance = (...parents: Version[]): Version => {
    const version = newVersion(now, [tip, ...parents], onCommit(head));
    applyChange(ledger, { versions: [version], tips: [{ root, version: version.id }] });
    return version;
  };
  if (!from) return advance();

  // The parent never had a ref's files, so the two share no version, and the fork's start stands in.
  let before = base ? undefined : tipOf(ledger, from.root);
  while (before && before.created_at > from.created_at)
    before = versionOf(ledger, before.replaces ?? before.parents[0]);
  const version = newVersion(from, [before], onCommit(from.head));
  ledger.versions.push(version);
  // The parent has been through those files, so it takes the version in as its own past, unless they
  // hold a merge that it has undone.
  if (!base && from.root === root && (!before || versionHistory(ledger, tip).includes(before)))
    advance(version);
  return version;
}

/** Gives the files that the folder holds at the end. */
async function fill(
  worktree: Worktree,
  parent: Repository,
  files: Files,
  now: Files,
  equipment: Equipment,
): Promise<Files> {
  const { path } = worktree;
  const { setup } = equipment;
  const links = unseenFor(now, 'link');
  const head = await withWriter(worktree.common, () => register(worktree, parent));
  const [index, own] = await Promise.all([checkOut(files, path), findRepository(path)]);
  for (const [each, mode] of notesOf(files).modes) {
    const stats = statOf(path, each);
    if (stats?.isFile())
      chmodSync(join(path, each), modeOf(notesOf(files), each, stats.mode) & 0o777);
    else if (stats?.isDirectory()) chmodSync(join(path, each), mode | 0o700);
  }
  // With the times that the shadow's index has, git need not read every file again.
  copyIndex(index, join(own!.gitDir, 'index'));
  linkGitFiles(parent.gitDir, own!.gitDir);
  await git(path, ['read-tree', ...(head ? ['--reset', head] : ['--empty'])]);
  const sparse = existsSync(join(parent.gitDir, 'info/sparse-checkout'));
  if (sparse) await tryGit(path, ['sparse-checkout', 'reapply']);
  await Promise.all([copyIncluded(parent.root, path), fillSubmodules(parent.root, path)]);
  copyLinks(parent.root, path, links);
  await equip(parent, worktree, unseenFor(now, 'ignored'), equipment);
  if (setup) await runSetup(setup, worktree, parent.root);

  const settled = setup || sparse || files.tree !== now.tree ? await captureWhole(own!) : undefined;
  await hideLinks(worktree, settled ? unseenFor(settled, 'link') : links);
  return settled ?? files;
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
  // The setting may put worktrees inside a checkout, whose git must not see them.
  if (!isWithin(realPath(dataPath()), path)) replaceFile(join(dirname(path), '.gitignore'), '*\n');
  if (await hasObject(root, ref)) return add(path, branch).then(() => ref);
  if (head) return add('--no-track', '-b', branch, path, head).then(() => head);
  // Before git 2.42 a worktree cannot start without a commit.
  await add('--detach', path, await scratchCommit(root, await emptyTree(root)));
  await git(path, ['symbolic-ref', 'HEAD', ref]);
  return undefined;
}
