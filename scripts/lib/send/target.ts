import type { Caller } from '../conversation/caller.ts';
import { ownConversation } from '../live/caller.ts';
import type { LiveTree } from '../live/live-tree.ts';
import { holderOf } from '../live/reconcile.ts';
import { findSource } from '../resolve/resolve.ts';
import { ForkmuxError } from '../system/errors.ts';
import { ROOT_NAME } from '../tree/names.ts';
import type { Node } from '../tree/node.ts';
import { newNode } from '../tree/tree.ts';

/** The nodes that names mean. A conversation that has no forks yet is given as its own root. */
export async function findTargets(
  liveTree: LiveTree,
  refs: string[],
  from: string | undefined,
  caller: Caller,
): Promise<Node[]> {
  const nodes = new Map<string, Node>();
  for (const ref of refs) {
    const { node, id, provider, cwd, live } = await findSource(liveTree, ref, caller, from);
    nodes.set(id, node ?? newNode({ id, provider, cwd, name: ROOT_NAME, process: live?.process }));
  }
  return [...nodes.values()];
}

/** The same node in a later look, through any /clear since. */
export const currentNode = (liveTree: LiveTree, node: Node): Node =>
  holderOf(liveTree.tree, node.id) ?? node;

/** A conversation stays busy for as long as a command of its own runs. */
export function refuseOwn(liveTree: LiveTree, nodes: Node[], caller: Caller): void {
  const { id } = caller.conversation ? ownConversation(liveTree, caller) : {};
  const own = nodes.find((node) => node.id === id);
  if (!own) return;
  throw new ForkmuxError(
    'own_conversation',
    `"${own.name}" is the conversation that runs this command, so it would wait for itself. Name another.`,
  );
}
