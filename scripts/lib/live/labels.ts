/** What tmux's status line and our notices call a conversation. */
import { oneLine } from '../system/text.ts';
import { renamePlace } from '../tmux/open.ts';
import { setPaneOptions } from '../tmux/panes.ts';
import { readTree } from '../tree/file.ts';
import { ROOT_NAME } from '../tree/names.ts';
import type { Node } from '../tree/node.ts';
import { pathOf, subtree, type Tree } from '../tree/tree.ts';
import { headingOf } from './heading.ts';
import { type LiveTree, loadLiveTree, statusOf } from './live-tree.ts';
import { recordOf } from './pane-record.ts';

/** Every root is main until it is named, so it goes by its title. */
export function labelOf(node: Node): string {
  if (node.name !== ROOT_NAME) return node.name;
  const { title, project } = headingOf(node);
  return oneLine(`${project}: ${oneLine(title ?? ROOT_NAME, 28)}`);
}

export const pathLabelOf = (tree: Tree, node: Node): string =>
  (node.parent || node.children.length > 0 ? pathOf(tree, node) : labelOf(node)).replaceAll(
    '#',
    '',
  );

/** Brings the panes of a node and of its forks up to date with its id, and with its name, which `was` another. */
export async function relabel(liveTree: LiveTree, node: Node, was = node.name): Promise<void> {
  const { tree } = liveTree;
  for (const each of subtree(tree, node)) {
    const { pane } = statusOf(liveTree, each);
    if (!pane) continue;
    await setPaneOptions(pane, {
      '@forkmux_path': pathLabelOf(tree, each),
      '@forkmux_node': pane.tag && recordOf(tree, each),
    });
    if (each === node && pane.tag && was !== node.name) await renamePlace(pane, was, node.name);
  }
}

/** After the client's own /rename, which the tree takes over as it is loaded. */
export async function followRename(id: string): Promise<void> {
  const was = readTree().tree.get(id)?.name;
  const liveTree = await loadLiveTree();
  const node = liveTree.tree.get(id);
  if (node) await relabel(liveTree, node, was);
}
