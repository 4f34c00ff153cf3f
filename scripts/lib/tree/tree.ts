import type { Node } from './node.ts';

/** Every tree of forks, as one set of nodes by id. */
export type Tree = Map<string, Node>;

/** The node, its parent, and so on up to the root. A hand-made cycle ends the walk. */
export function lineage(tree: Tree, node: Node): Node[] {
  const line = new Set<Node>();
  for (let at: Node | undefined = node; at && !line.has(at); at = parentOf(tree, at)) line.add(at);
  return [...line];
}

export const parentOf = (tree: Tree, node: Node): Node | undefined =>
  node.parent === null ? undefined : tree.get(node.parent);

export const rootOf = (tree: Tree, node: Node): Node => lineage(tree, node).at(-1)!;

export const roots = (tree: Tree): Node[] =>
  [...tree.values()].filter((node) => !parentOf(tree, node));

/** The node and all below it, parents first. */
export function subtree(tree: Tree, node: Node): Node[] {
  const found: Node[] = [];
  for (const stack = [node]; stack.length > 0;) {
    const next = stack.pop()!;
    found.push(next);
    stack.push(...next.children.map((id) => tree.get(id)!).reverse());
  }
  return found;
}

/** Every node of the tree that `node` is in. */
export const family = (tree: Tree, node: Node): Node[] => subtree(tree, rootOf(tree, node));

export function addNode(tree: Tree, node: Node): Node {
  tree.set(node.id, node);
  parentOf(tree, node)?.children.push(node.id);
  return node;
}

/** Moves a node on to another conversation, keeping its name and its place in the tree. */
export function rekey(tree: Tree, node: Node, id: string): void {
  const siblings = parentOf(tree, node)?.children;
  siblings?.splice(siblings.indexOf(node.id), 1, id);
  for (const child of node.children) tree.get(child)!.parent = id;
  node.earlier_ids = [...(node.earlier_ids ?? []), node.id].filter((earlier) => earlier !== id);
  tree.delete(node.id);
  node.id = id;
  tree.set(id, node);
}

/** A node with what is known of it, and defaults for the rest. */
export function newNode(known: Pick<Node, 'id' | 'provider'> & Partial<Node>): Node {
  return {
    name: known.id.slice(0, 8),
    parent: null,
    created_at: new Date().toISOString(),
    cwd: '',
    mode: 'session',
    pane_id: null,

    ...known,
    children: [],
  };
}

/** For the status line. */
export function pathOf(tree: Tree, node: Node): string {
  const names = lineage(tree, node)
    .map(({ name }) => name.replaceAll('#', ''))
    .reverse();
  return (names.length > 4 ? [names[0], '…', ...names.slice(-2)] : names).join(' > ');
}

export function renameNode(node: Node, name: string): void {
  node.first_name ??= node.name;
  node.name = name;
}
