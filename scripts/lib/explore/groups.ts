import type { Caller } from '../conversation/caller.ts';
import { isOpen, loadLiveTree } from '../live/live-tree.ts';
import { holderOf } from '../live/reconcile.ts';
import type { CloseRequest } from '../navigate/close.ts';
import { findSource, optionalSource } from '../resolve/resolve.ts';
import { ForkmuxError, UsageError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import type { Node } from '../tree/node.ts';
import { family, rootOf, type Tree } from '../tree/tree.ts';
import { readTrials } from './trials.ts';

/** The forks of each exploration, oldest first. */
export function explorationsIn(tree: Tree): Node[][] {
  const groups = new Map<string, Node[]>();
  for (const { fork, exploration } of readTrials()) {
    const node = exploration && holderOf(tree, fork);
    if (node) groups.set(exploration, [...(groups.get(exploration) ?? []), node]);
  }
  return [...groups.values()];
}

export const explorationOf = (tree: Tree, node: Node): Node[] | undefined =>
  explorationsIn(tree).findLast((forks) => forks.includes(node));

/** For `off`: a request that names each open fork, in place of `all` or an exploration's name. */
export async function withGroups(
  request: CloseRequest & { all?: boolean },
  caller: Caller,
): Promise<CloseRequest> {
  const { all, name, others = [], from } = request;
  if (all && name !== undefined)
    throw new UsageError('--all closes every fork. Give it or names, not both.');
  const liveTree = await loadLiveTree();
  const { tree } = liveTree;
  const here = await (all
    ? findSource(liveTree, from, caller)
    : optionalSource(liveTree, from, caller));
  const near = here ? (here.node ? family(tree, here.node) : []) : [...tree.values()];
  const open = near.filter((node) => node.parent && (!node.closed_at || isOpen(liveTree, node)));
  if (all && open.length === 0)
    throw new ForkmuxError('already_closed', 'This tree has no open forks.');

  const forksNamed = (word: string): string[] => {
    const stem = `${word.normalize()}-`;
    const isNumbered = ({ name, first_name = name }: Node): boolean =>
      first_name.startsWith(stem) && /^\d+$/.test(first_name.slice(stem.length));
    if (open.some((node) => node.name === word.normalize())) return [word];
    const found = explorationsIn(tree)
      .flat()
      .filter((node) => open.includes(node) && isNumbered(node));
    if (new Set(found.map((node) => rootOf(tree, node))).size > 1) {
      throw new ForkmuxError(
        'ambiguous',
        `Several conversations have an exploration "${oneLine(word)}". Say which with --from.`,
      );
    }
    return found.length > 0 ? found.map(({ id }) => id) : [word];
  };
  const [first, ...rest] = all ? open.map(({ id }) => id) : [name!, ...others].flatMap(forksNamed);
  return { ...request, name: first, others: rest };
}
