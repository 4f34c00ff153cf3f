import type { Caller } from '../conversation/caller.ts';
import { ownConversation } from '../live/caller.ts';
import { isOpen, type LiveTree } from '../live/live-tree.ts';
import { ownSource, type Source, sourceOf } from '../live/source.ts';
import { ForkmuxError } from '../system/errors.ts';
import { shortPath } from '../system/paths.ts';
import { ROOT_NAME } from '../tree/names.ts';
import type { Node } from '../tree/node.ts';
import { family, rootOf, roots, type Tree } from '../tree/tree.ts';

/** The fork with this name: in the viewer's tree, else in the only tree that has one. */
export function sourceNamed(liveTree: LiveTree, typed: string, viewer: Caller): Source | undefined {
  const { tree } = liveTree;
  const name = typed.normalize();
  const own = ownConversation(liveTree, viewer);
  // A conversation that has no forks yet is its own root.
  if (name === ROOT_NAME && own.id)
    return own.node ? sourceOf(liveTree, rootOf(tree, own.node)) : ownSource(liveTree, viewer);

  const named = (nodes: Node[]): Node[] => nodes.filter((node) => node.name === name);
  const near = own.node ? named(family(tree, own.node)) : [];
  const found =
    near.length > 0 ? near : name === ROOT_NAME ? mainRoots(tree) : named([...tree.values()]);
  const [only, ...others] = bestOfEachTree(liveTree, found, name === ROOT_NAME);
  if (others.length === 0) return only && sourceOf(liveTree, only);
  const lines = [only!, ...others]
    .slice(0, 10)
    .map(
      (node) =>
        `  ${node.id}  ${node.name}  ${shortPath(node.cwd)}${isOpen(liveTree, node) ? '' : '  (stopped)'}`,
    );
  throw new ForkmuxError(
    'ambiguous',
    [`"${typed}" could mean any of these. Give its id instead.`, ...lines].join('\n'),
  );
}

/** Where there are forks, "main" is no conversation that has none. */
function mainRoots(tree: Tree): Node[] {
  const forked = roots(tree).filter(({ children }) => children.length > 0);
  return forked.length > 0 ? forked : roots(tree);
}

/** Names are reused, so the one in use beats a closed one, and a newer beats an older. */
function bestOfEachTree(liveTree: LiveTree, nodes: Node[], areRoots: boolean): Node[] {
  const inUse = nodes.filter((node) => isOpen(liveTree, node) || (!areRoots && !node.closed_at));
  const ordered = (inUse.length > 0 ? inUse : nodes).toSorted((a, b) =>
    a.created_at.localeCompare(b.created_at),
  );
  return [...new Map(ordered.map((node) => [rootOf(liveTree.tree, node), node])).values()];
}
