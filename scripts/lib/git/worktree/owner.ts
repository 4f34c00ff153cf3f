import { isWithin } from '../../system/paths.ts';
import type { Node } from '../../tree/node.ts';
import type { Tree } from '../../tree/tree.ts';
import { type Worktree, worktreeAt } from '../ledger.ts';

/** The worktree that was made for a node. Its forks may work in it too. */
export function ownWorktree(node: Node): Worktree | undefined {
  const worktree = worktreeAt(node.cwd);
  return worktree && isOwner(node, worktree) ? worktree : undefined;
}

export const ownerOf = (tree: Tree, worktree: Worktree): Node | undefined =>
  [...tree.values()].find((node) => isOwner(node, worktree));

const isOwner = ({ name, first_name = name, cwd }: Node, worktree: Worktree): boolean =>
  first_name === worktree.name && isWithin(worktree.path, cwd);
