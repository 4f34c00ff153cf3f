import { existsSync } from 'node:fs';
import type { Caller } from '../conversation/caller.ts';
import { readLedger, type Worktree } from '../git/ledger.ts';
import { contentsOf, forgetRemoved, type Removal, removeWorktree } from '../git/removal.ts';
import { isOpen, loadLiveTree } from '../live/live-tree.ts';
import { findNode } from '../resolve/resolve.ts';
import { codeOf, ForkmuxError, messageOf } from '../system/errors.ts';
import { isWithin } from '../system/paths.ts';
import { processes } from '../system/processes.ts';
import { oneLine } from '../system/text.ts';
import { paneFolders } from '../tmux/panes.ts';
import { clearLeftovers, type Leftover } from './leftovers.ts';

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
  /** Its branch stays, as it has commits of its own. */
  branch_kept: boolean;
  /** Where its ignored files were put aside, and those that were too large for that. */
  ignored_kept_in: string | null;
  ignored_deleted: string[];
  detail?: string;
}

/**
 * Removes the worktrees that nobody is in, if their work is merged or the user agrees. Unless forks
 * are named, it also removes stale copies of conversations.
 */
export async function gc(request: GcRequest, caller: Caller): Promise<(Swept | Leftover)[]> {
  const swept: Swept[] = [];
  for (const worktree of await chosen(request.names ?? [], caller))
    swept.push(await sweep(worktree, request, caller));
  if (!request.dryRun) await forgetRemoved();
  return request.names?.length ? swept : [...swept, ...(await clearLeftovers(request.dryRun))];
}

async function chosen(names: string[], caller: Caller): Promise<Worktree[]> {
  const all = readLedger().worktrees.filter(
    ({ path, removed_at }) => !removed_at || existsSync(path),
  );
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
  { dryRun, confirm }: GcRequest,
  caller: Caller,
): Promise<Swept> {
  if (await isInUse(worktree, caller)) return { ...viewOf(worktree), state: 'in-use' };
  const seen = await contentsOf(worktree);
  const view = viewOf(worktree, seen);
  const agreed = seen.unmerged.length === 0 || Boolean(await confirm?.(view));
  if (dryRun || !agreed) return { ...view, removed: agreed };
  try {
    // The answer was given for what it held then, and it may have been reopened since.
    const removal = await removeWorktree(
      worktree,
      async (now) =>
        now.tree === seen.tree &&
        now.unmerged.length <= seen.unmerged.length &&
        !(await isInUse(worktree, caller)),
    );
    return viewOf(worktree, removal);
  } catch (error) {
    if (codeOf(error) !== 'worktree_locked') throw error;
    return { ...view, state: 'locked', detail: messageOf(error) };
  }
}

async function isInUse({ path, maker, ready_at }: Worktree, caller: Caller): Promise<boolean> {
  const isFresh = !ready_at || Date.now() - Date.parse(ready_at) < 60_000;
  if (isFresh && maker && maker !== process.pid && processes.info(maker)) return true;
  const [liveTree, shells] = await Promise.all([loadLiveTree(), paneFolders()]);
  const open = [...liveTree.tree.values()].filter((node) => isOpen(liveTree, node));
  const folders = [...shells, ...[caller, ...liveTree.running, ...open].map(({ cwd }) => cwd)];
  return folders.some((folder) => isWithin(path, folder));
}

function viewOf({ name, path, branch }: Worktree, removal: Partial<Removal> = {}): Swept {
  const { unmerged = [], removed = false, keptBranch, asideIn, ignored = [] } = removal;
  return {
    kind: 'worktree',
    name,
    path,
    branch,
    state: unmerged.length > 0 ? 'unmerged' : 'merged',
    removed,
    unmerged,
    branch_kept: keptBranch !== undefined,
    ignored_kept_in: asideIn ?? null,
    ignored_deleted: ignored.filter(({ large }) => large).map((entry) => entry.path),
  };
}
