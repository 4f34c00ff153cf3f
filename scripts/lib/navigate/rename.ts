import type { Caller } from '../conversation/caller.ts';
import { nameTaken } from '../fork/add-node.ts';
import { relabel } from '../live/labels.ts';
import { changeLiveTree, isOpen, viewOf } from '../live/live-tree.ts';

import { findSource } from '../resolve/resolve.ts';
import { ForkmuxError } from '../system/errors.ts';

import { checkName, ROOT_NAME } from '../tree/names.ts';
import type { NodeView } from '../tree/node.ts';
import { family, renameNode, roots } from '../tree/tree.ts';
import { nodeFor } from './checkout.ts';

export interface RenameRequest {
  name: string;
  /** With it, `name` is the conversation to rename. */
  newName?: string;
  from?: string;
}

export function rename(
  { name: first, newName, from }: RenameRequest,
  caller: Caller,
): Promise<NodeView & { was: string }> {
  const name = checkName(newName ?? first);
  return changeLiveTree(async (liveTree) => {
    const { tree } = liveTree;
    const source = await (newName === undefined
      ? findSource(liveTree, from, caller)
      : findSource(liveTree, first, caller, from));
    const node = nodeFor(liveTree, source);
    if (name === ROOT_NAME && node.parent)
      throw new ForkmuxError(
        'name_taken',
        '"main" means the root of the tree. Choose another name.',
      );
    const others = [
      ...family(tree, node),
      ...(node.parent || name === ROOT_NAME ? [] : roots(tree)),
    ];
    const rival = others.find(
      (other) => other !== node && other.name === name && isOpen(liveTree, other),
    );
    if (rival) throw nameTaken(rival);

    const was = node.name;
    renameNode(node, name);
    Object.assign(node, { client_name: node.client_name ?? was, seen: undefined });
    await relabel(liveTree, node, was);
    return { ...(await viewOf(liveTree, node)), was };
  });
}
