import { existsSync } from 'node:fs';
import type { Caller } from '../conversation/caller.ts';
import { readLedger, type Worktree } from '../git/ledger.ts';
import { abandonWorktree } from '../git/worktree/create.ts';
import { ownerOf } from '../git/worktree/owner.ts';
import {
  contentsOf,
  forgetRemoved,
  type Removal,
  removeWorktree,
} from '../git/worktree/removal.ts';
import { settleAll } from '../git/write/writer.ts';
import { isOpen, loadLiveTree } from '../live/live-tree.ts';
import { findNode } from '../resolve/resolve.ts';
import { codeOf, ForkmuxError, messageOf } from '../system/errors.ts';
import { inspector } from '../system/inspect.ts';
import { isWithin } from '../system/paths.ts';
import { processes } from '../system/processes.ts';
import { oneLine } from '../system/text.ts';
import { poll } from '../system/wait.ts';
import { paneFolders } from '../tmux/panes.ts';
import { readTree } from '../tree/file.ts';
import { clearLeftovers, type Leftover } from './leftovers.ts';
import { dropOld } from './limits.ts';

export interface GcRequest {
  /** Only the worktrees of these forks, by name or path. */
  names?: string[];
  dryRun?: boolean;
  /** Asked about each worktree with unmerged work. Without it, those stay. */
  confirm?(worktree: Swept): Promise<boolean> | boolean;
}

export interface Swept extends Pick<Worktree, 'name' | 'path' | 'branch'> {
  kind: 'worktree';
  state: 'merged' | 'unmerged' | 'in-use' | 'locked';
  /** In a dry run, whether it would be. */
  removed: boolean;
  unmerged: string[];
  /** Those of them that git ignores, which no merge brings. */
  ignored: string[];
  /** Its branch stays, as it has commits of its own. */
  branch_kept: boolean;
  /** Where its ignored files were put aside, and those that were too large for that. */
  ignored_kept_in: string | null;
  ignored_deleted: string[];
  detail?: string;
}

/**
 * Removes the worktrees that nobody is in, if their work is merged or the user agrees. Unless forks
 * are named, it also removes stale copies of conversations, and the saved files that nothing needs.
 */
export async function gc(request: GcRequest, caller: Caller): Promise<(Swept | Leftover)[]> {
  const swept: Swept[] = [];
  await settleAll(request.dryRun);
  for (const worktree of await chosen(request.names ?? [], caller))
    swept.push(await sweep(worktree, request, caller));
  if (!request.dryRun) await forgetRemoved();
  if (request.names?.length) return swept;
  const leftovers = await clearLeftovers(request.dryRun);
  if (!request.dryRun) await dropOld({ thorough: true });
  return [...swept, ...leftovers];
}

/** Removes the worktrees of forks that are being closed, once their agents have ended. Nothing in them is lost. */
export async function release(paths: string[], caller: Caller, seconds = 10): Promise<Swept[]> {
  const worktrees = namedWorktrees().filter(({ path }) => paths.includes(path) && existsSync(path));
  const isFree = async (worktree: Worktree): Promise<boolean> =>
    !(await isInUse(worktree, caller)) && !processIn(worktree.path);
  await poll(async () => (await Promise.all(worktrees.map(isFree))).every(Boolean), {
    seconds,
    every: 200,
  });
  const swept: Swept[] = [];
  for (const worktree of worktrees)
    swept.push(await sweep(worktree, { confirm: () => true, keepLarge: true }, caller));
  return swept;
}

/** Each under the name that its fork has now. */
function namedWorktrees(): Worktree[] {
  const { tree } = readTree();
  return readLedger().worktrees.map((worktree) => ({
    ...worktree,
    name: ownerOf(tree, worktree)?.name ?? worktree.name,
  }));
}

async function chosen(names: string[], caller: Caller): Promise<Worktree[]> {
  const all = namedWorktrees().filter(({ path, removed_at }) => !removed_at || existsSync(path));
  if (names.length === 0) return all;
  const worktreeOf = async (ref: string): Promise<Worktree> => {
    // A worktree outlives its fork's node, so it is known by its own name first.
    let found = all.filter(({ name, path }) => name === ref.normalize() || path === ref);
    if (found.length === 0) {
      const node = await findNode(await loadLiveTree(), ref, caller).catch((error: unknown) => {
        if (codeOf(error) !== 'unknown_node') throw error;
      });
      found = all.filter(({ name, path }) => name === node?.name && isWithin(path, node.cwd));
    }
    if (found.length === 1) return found[0]!;
    throw found.length === 0
      ? new ForkmuxError(
          'unknown_worktree',
          `No fork named "${oneLine(ref)}" has a worktree. forkmux gc --dry-run lists them.`,
        )
      : new ForkmuxError(
          'ambiguous',
          [
            `"${ref}" could mean any of these. Give its path instead.`,
            ...found.map(({ path }) => `  ${path}`),
          ].join('\n'),
        );
  };
  return [...new Set(await Promise.all(names.map(worktreeOf)))];
}

async function sweep(
  worktree: Worktree,
  { dryRun, confirm, keepLarge }: GcRequest & { keepLarge?: boolean },
  caller: Caller,
): Promise<Swept> {
  if (await isInUse(worktree, caller)) return { ...viewOf(worktree), state: 'in-use' };
  const pid = await lastingProcessIn(worktree.path);
  if (pid) {
    const detail = `Process ${pid} works in it: ${oneLine(processes.argv(pid)?.join(' ') ?? '')}`;
    return { ...viewOf(worktree), state: 'in-use', detail };
  }
  if (worktree.scratch) {
    if (!dryRun) await abandonWorktree(worktree);
    return { ...viewOf(worktree), removed: true };
  }
  const seen = await contentsOf(worktree);
  const view = viewOf(worktree, seen);
  const agreed = seen.unmerged.length === 0 || Boolean(await confirm?.(view));
  if (dryRun || !agreed) return { ...view, removed: agreed };
  try {
    // The answer was given for what it held then, and it may have been reopened since.
    const removal = await removeWorktree(
      worktree,
      async (now) =>
        now.files?.tree === seen.files?.tree &&
        now.unmerged.length <= seen.unmerged.length &&
        !(await isInUse(worktree, caller)) &&
        !processIn(worktree.path),
      { keepLarge },
    );
    return { ...viewOf(worktree, removal), ...(keepLarge && { ignored_deleted: [] }) };
  } catch (error) {
    if (codeOf(error) !== 'worktree_locked') throw error;
    return { ...view, state: 'locked', detail: messageOf(error) };
  }
}

async function isInUse(
  { path, maker, ready_at, scratch }: Worktree,
  caller: Caller,
): Promise<boolean> {
  const isFresh = scratch || !ready_at || Date.now() - Date.parse(ready_at) < 60_000;
  if (isFresh && maker && maker !== process.pid && processes.info(maker)) return true;
  const [liveTree, shells] = await Promise.all([loadLiveTree(), paneFolders()]);
  const open = [...liveTree.tree.values()].filter((node) => isOpen(liveTree, node));
  const folders = [...shells, ...[caller, ...liveTree.running, ...open].map(({ cwd }) => cwd)];
  return folders.some((folder) => isWithin(path, folder));
}

/** An agent that has just been closed takes a moment to end. */
async function lastingProcessIn(path: string): Promise<number | undefined> {
  await poll(() => !processIn(path), { seconds: 2, every: 200 });
  return processIn(path);
}

/** Our own workers start where their hook did, and need nothing there. */
const processIn = (path: string): number | undefined =>
  [...inspector.openFiles(inspector.all())].find(
    ([pid, { cwd = '', files }]) =>
      pid !== process.pid &&
      [cwd, ...files].some((each) => isWithin(path, each)) &&
      !/forkmux\.cjs worker:/.test(processes.argv(pid)?.join(' ') ?? ''),
  )?.[0];

function viewOf({ name, path, branch }: Worktree, removal: Partial<Removal> = {}): Swept {
  const { unmerged = [], removed = false, keptBranch, asideIn, ignored = [] } = removal;
  return {
    kind: 'worktree',
    name,
    path,
    branch: keptBranch ?? branch,
    state: unmerged.length > 0 ? 'unmerged' : 'merged',
    removed,
    unmerged,
    ignored: ignored.flatMap(({ named }) => named),
    branch_kept: keptBranch !== undefined,
    ignored_kept_in: asideIn ?? null,
    ignored_deleted: ignored.filter(({ large }) => large).map((entry) => entry.path),
  };
}
