import { repositoryKey } from '../git/repository.ts';
import { ownWorktree } from '../git/worktree/owner.ts';
import type { LiveTree } from '../live/live-tree.ts';
import { parentSource, type Source } from '../live/source.ts';

/**
 * Where a conversation's work goes: to its parent, or past one whose worktree has been removed. One
 * that `new --worktree` started has none, and the folder that its worktree was made from stands in.
 */
export function homeOf(liveTree: LiveTree, fork: Source): Source {
  const worktree = fork.node?.parent === null ? ownWorktree(fork.node) : undefined;
  if (!worktree) {
    const parent = parentSource(liveTree, fork);
    const isGone = parent.cwd !== fork.cwd && ownWorktree(parent.node!)?.removed_at;
    return isGone ? homeOf(liveTree, parent) : parent;
  }
  const cwd = worktree.origin;
  return { provider: fork.provider, id: folderId(cwd), cwd, isFolder: true };
}

/** What the records of merges have in place of a conversation's id. */
export const folderId = (cwd: string): string => `folder-${repositoryKey(cwd)}`;
