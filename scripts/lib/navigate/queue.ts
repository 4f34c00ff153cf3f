import type { Caller } from '../conversation/caller.ts';
import { checkoutFinder } from '../git/project.ts';
import { type Heading, headingOf } from '../live/heading.ts';
import { isOpen, type LiveTree, loadLiveTree, plainView, viewOf } from '../live/live-tree.ts';
import { ownSource, type Source } from '../live/source.ts';
import { findSource } from '../resolve/resolve.ts';
import { ROOT_NAME } from '../tree/names.ts';
import type { Node, NodeView } from '../tree/node.ts';
import { newNode, parentOf, rootOf, roots, subtree } from '../tree/tree.ts';
import { addWork, type WorkView } from './facts.ts';

export interface QueueNode extends NodeView, WorkView, Heading {
  current: boolean;
}

export interface QueueRequest {
  from?: string;
  /** Every tree, and closed forks too. */
  all?: boolean;
}

/** The caller's tree, or every tree where there is no caller. Parents come before children. */
export async function queue(
  { from, all, live }: QueueRequest & { live?: boolean },
  caller: Caller,
): Promise<QueueNode[]> {
  const liveTree = await loadLiveTree();
  const own =
    from === undefined ? ownSource(liveTree, caller) : await findSource(liveTree, from, caller);
  const current = own && nodeOf(own);
  const tops = current && !all ? [rootOf(liveTree.tree, current)] : roots(liveTree.tree);
  if (current && all && !own.node) tops.push(current);

  const nodes = tops.flatMap((root) =>
    all ? subtree(liveTree.tree, root) : inUse(liveTree, root, current),
  );
  const asker = caller.inHook && from === undefined && !live ? current : undefined;
  const views: QueueNode[] = [];
  const checkoutAt = checkoutFinder();
  for (const node of nodes) {
    const view = isOpen(liveTree, node) ? await viewOf(liveTree, node) : plainView(node, 'stopped');
    // A client counts as busy while it runs a slash command of ours.
    if (node === asker && view.state === 'busy') view.state = 'idle';
    views.push(Object.assign(view, { current: node === current }, headingOf(node, checkoutAt)));
  }
  await addWork(liveTree.tree, views);
  return views;
}

/** A conversation that has no forks yet is its own root. */
export function nodeOf({ node, id, provider, cwd, live }: Source): Node {
  const created_at = new Date(live?.startedAt ?? Date.now()).toISOString();
  return node ?? newNode({ id, provider, cwd, name: ROOT_NAME, created_at });
}

/** The nodes that are not closed, and whatever is needed to connect them to the root. */
export function inUse(liveTree: LiveTree, root: Node, current: Node | undefined): Node[] {
  const nodes = subtree(liveTree.tree, root);
  const kept = new Set<Node | undefined>([current]);
  for (const node of nodes.toReversed()) {
    const isIdleRoot = node === root && nodes.length > 1;
    if (kept.has(node) || !(node.closed_at || isIdleRoot) || isOpen(liveTree, node)) {
      kept.add(node).add(parentOf(liveTree.tree, node));
    }
  }
  return nodes.filter((node) => kept.has(node));
}
