import { isOpen, type LiveTree, loadLiveTree, plainView, statusOf } from '../live/live-tree.ts';
import { isOnlySeen, outlivedIn } from '../live/seen.ts';
import { sourceOf } from '../live/source.ts';
import { ForkmuxError } from '../system/errors.ts';
import type { Place } from '../tmux/open.ts';
import { isParked, type Pane } from '../tmux/panes.ts';
import type { Node, NodeView } from '../tree/node.ts';
import { lineage, roots, subtree } from '../tree/tree.ts';
import { reopen, reopening } from './reopen.ts';

export interface Restored {
  node: NodeView;
  pane?: Pane;
  /** Why it could not be reopened. */
  error?: string;
}

/** Reopens what was open when its tmux server died, parents first. */
export async function restore({ dryRun }: { dryRun?: boolean } = {}): Promise<Restored[]> {
  const restored: Restored[] = [];
  for (const planned of interrupted(await loadLiveTree())) {
    // One at a time, so that other commands get their turn and a kill loses no launch.
    const one = dryRun ? { node: plainView(planned, 'stopped') } : await restoreOne(planned);
    if (one) restored.push(one);
  }
  return restored;
}

function interrupted(liveTree: LiveTree): Node[] {
  // A job that no pane showed is the client's own to start again.
  const wasOpen = (node: Node): boolean =>
    !(node.background && !node.socket) && !node.closed_at && !node.ended && !isOpen(liveTree, node);
  const isOutlived = outlivedIn(liveTree.tree, liveTree.panes);
  return roots(liveTree.tree).flatMap((root) => {
    const forks = subtree(liveTree.tree, root).slice(1).filter(wasOpen);
    // A root that ran outside tmux, or only lent its history, is not ours to start.
    const isEmpty = isOnlySeen(root) && !sourceOf(liveTree, root).transcript;
    const isKnownOpen = forks.length > 0 || !isOutlived(root);
    return isKnownOpen && !isEmpty && wasOpen(root) && root.socket ? [root, ...forks] : forks;
  });
}

function restoreOne(planned: Node): Promise<Restored | undefined> {
  return reopening(async (liveTree) => {
    const node = liveTree.tree.get(planned.id);
    if (!node || isOpen(liveTree, node)) return undefined;
    const pane = await reopen(liveTree, node, placeOf(liveTree, node));
    return { node: plainView(node, 'starting'), pane };
  }).catch((error: unknown) => {
    if (!(error instanceof ForkmuxError)) throw error;
    return { node: plainView(planned, 'stopped'), error: error.message };
  });
}

function placeOf(liveTree: LiveTree, node: Node): Place {
  const above = lineage(liveTree.tree, node)
    .slice(1)
    .map((each) => statusOf(liveTree, each).pane);
  const beside = above.find((pane) => pane && !isParked(pane));
  if (!beside) {
    const mate = liveTree.panes.find(
      ({ sessionName, socket }) => sessionName === node.session && socket === liveTree.socket,
    );
    return mate ? { kind: 'window', beside: mate } : { kind: 'session', name: node.session };
  }
  return { kind: node.in_place ? 'window' : node.mode, beside };
}
