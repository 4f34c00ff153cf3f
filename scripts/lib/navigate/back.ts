import type { Caller } from '../conversation/caller.ts';
import type { ForkPlan } from '../fork/plan.ts';
import { callerAt, ownConversation, paneLeft, paneOfCaller } from '../live/caller.ts';
import type { LiveTree } from '../live/live-tree.ts';
import { holderOf } from '../live/reconcile.ts';
import { ForkmuxError } from '../system/errors.ts';
import { focus, reveal } from '../tmux/focus.ts';
import type { Pane } from '../tmux/panes.ts';
import { changeTree } from '../tree/file.ts';
import type { Node, NodeView } from '../tree/node.ts';
import { goTo } from './checkout.ts';
import { reopening } from './reopen.ts';

/** Notes on a fork made by `to` where the user came from. */
export async function rememberOrigin(
  id: string,
  { liveTree, here }: ForkPlan,
  caller: Caller,
): Promise<void> {
  const conversation = ownConversation(liveTree, caller).id;
  if (!here && !conversation) return;
  await changeTree((tree) => {
    const node = holderOf(tree, id);
    if (node) node.came_from = { conversation, pane_id: here?.id, server: here?.server };
  });
}

export interface Returned {
  /** Absent where the user came from a pane that is not in a tree. */
  node?: NodeView;
  pane: Pane;
  shown: boolean;
}

/** Undoes one `to`: the one that led here, else the latest. The fork stays open. */
export async function goBack(from: string | undefined, caller: Caller): Promise<Returned> {
  const at = callerAt(caller, from);
  const returned = await reopening(async (liveTree) => {
    const own = ownConversation(liveTree, at).node;
    const stack = [...liveTree.tree.values()]
      .filter((node) => node.came_from && !node.closed_at)
      .sort((a, b) => b.created_at.localeCompare(a.created_at));
    for (const node of own?.came_from ? [own, ...stack] : stack) {
      const place = node.came_from && (await revisit(liveTree, node, at));
      delete node.came_from;
      if (place) return place;
    }
    return undefined;
  });
  if (returned) return returned;
  throw new ForkmuxError(
    'nowhere_back',
    'There is nowhere to go back to: back returns from a fork that forkmux to opened.',
  );
}

async function revisit(
  liveTree: LiveTree,
  fork: Node,
  caller: Caller,
): Promise<Returned | undefined> {
  const node = holderOf(liveTree.tree, fork.came_from?.conversation ?? '');
  if (node) return goTo(liveTree, node, caller);
  const left = paneLeft(liveTree, fork);
  if (!left) return undefined;
  const here = paneOfCaller(liveTree, caller);
  const pane = await reveal(left, liveTree.panes, here);
  return { pane, shown: await focus(pane, here) };
}
