import type { Point } from '../conversation/model.ts';
import { isOpen } from '../live/live-tree.ts';
import { noteLocation } from '../live/reconcile.ts';
import { ForkmuxError } from '../system/errors.ts';
import { ROOT_NAME } from '../tree/names.ts';
import type { Node } from '../tree/node.ts';
import { addNode, family, newNode, type Tree } from '../tree/tree.ts';
import type { ForkPlan } from './plan.ts';

export function addChild(tree: Tree, plan: ForkPlan, id: string, point: Point | undefined): Node {
  const { name, provider, mode, liveTree } = plan;
  const parent = tree.get(plan.source.node?.id ?? plan.source.id) ?? addRoot(tree, plan);
  if (parent.seen) {
    if (plan.source.live) parent.launch = { ...plan.parentLaunch, at: new Date().toISOString() };
    delete parent.seen;
  }
  for (const rival of family(tree, parent).filter(
    (node) => node.name === name && !node.closed_at,
  )) {
    // One that was started since the plan was made is open, whatever the plan saw.
    const seen = liveTree.tree.get(rival.id);
    if (!seen || seen.launch?.at !== rival.launch?.at || isOpen(liveTree, seen))
      throw nameTaken(rival);
    rival.closed_at = new Date().toISOString();
  }
  const in_place = plan.inPlace || undefined;
  return addNode(
    tree,
    newNode({
      id,
      name,
      parent: parent.id,
      provider,
      mode,
      cwd: plan.workspace.cwd,
      in_place,
      point,
    }),
  );
}

function addRoot(tree: Tree, { source, parentLaunch }: ForkPlan): Node {
  const { id, provider, cwd, live } = source;
  const launch = live && { ...parentLaunch, at: new Date().toISOString() };
  const root = addNode(tree, newNode({ id, name: ROOT_NAME, provider, cwd, launch }));
  noteLocation(root, source.pane, live);
  return root;
}

export function nameTaken(node: Node): ForkmuxError {
  return new ForkmuxError(
    'name_taken',
    `A fork named "${node.name}" is already open. Choose another name, or close it with forkmux off ${node.name}.`,
  );
}
