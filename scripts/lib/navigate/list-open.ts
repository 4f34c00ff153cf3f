import { agentOf } from '../agents/registry.ts';
import type { Caller } from '../conversation/caller.ts';
import { checkoutFinder } from '../git/project.ts';
import { headingOf } from '../live/heading.ts';
import { isOpen, loadLiveTree, statusOf, viewOf } from '../live/live-tree.ts';
import { ownSource, type Source, sourceOf } from '../live/source.ts';
import type { Node } from '../tree/node.ts';
import { roots, subtree } from '../tree/tree.ts';
import { addWork } from './facts.ts';
import { inUse, nodeOf, type QueueNode } from './queue.ts';

export interface ListedNode extends QueueNode {
  /** Looked up when asked for, since finding a transcript reads folders. */
  source(): Source;
}

/**
 * Every tree, and each open conversation that is in none. The caller's comes first, then those
 * with something open, newest first. Parents come before children.
 */
export async function listOpen(caller: Caller, withClosed = false): Promise<ListedNode[]> {
  const liveTree = await loadLiveTree();
  const own = ownSource(liveTree, caller);
  const placed = new Set([...liveTree.tree.values()].map((node) => statusOf(liveTree, node).live));
  const lone = liveTree.running
    .filter(
      (live) =>
        !placed.has(live) &&
        !liveTree.tree.has(live.id) &&
        !agentOf(live.provider).isHelper?.(live),
    )
    .map((live) => nodeOf({ ...live, live }));
  const isCurrent = ({ id }: Node): boolean => id === (own?.node ?? own)?.id;
  const weight = (nodes: Node[]): number =>
    nodes.some(isCurrent) ? 2 : Number(nodes.some((node) => isOpen(liveTree, node)));
  const newest = (nodes: Node[]): number =>
    nodes.reduce((most, { created_at }) => Math.max(most, Date.parse(created_at) || 0), 0);

  const nodes = [...roots(liveTree.tree), ...new Map(lone.map((node) => [node.id, node])).values()]
    .map((root) => (withClosed ? subtree(liveTree.tree, root) : inUse(liveTree, root, own?.node)))
    .map((tree) => ({ tree, weight: weight(tree), newest: newest(tree) }))
    .sort((a, b) => b.weight - a.weight || b.newest - a.newest)
    .flatMap(({ tree }) => tree);
  const checkoutAt = checkoutFinder();
  const views = await Promise.all(
    nodes.map(async (node) => ({
      ...(await viewOf(liveTree, node)),
      ...headingOf(node, checkoutAt),
      current: isCurrent(node),
      source: () => sourceOf(liveTree, node),
    })),
  );
  await addWork(liveTree.tree, views, { wait: false });
  return views;
}
