import type { Caller } from '../conversation/caller.ts';
import { callerAt, ownConversation, paneById, paneOfCaller } from '../live/caller.ts';
import { type LiveTree, statusOf, viewOf } from '../live/live-tree.ts';
import { noteLocation } from '../live/reconcile.ts';
import { ownSource, type Source } from '../live/source.ts';
import { findSource } from '../resolve/resolve.ts';
import { ForkmuxError } from '../system/errors.ts';
import { focus, killPanes, previousPane, reveal, swap } from '../tmux/focus.ts';
import { isParked, type Pane } from '../tmux/panes.ts';
import { ROOT_NAME } from '../tree/names.ts';
import type { Node, NodeView } from '../tree/node.ts';
import { addNode, newNode } from '../tree/tree.ts';
import { reopen, reopening } from './reopen.ts';

export interface CheckoutRequest {
  /** A node's name, or any conversation's id. */
  name: string;
  from?: string;
}

export interface CheckedOut {
  node: NodeView;
  pane: Pane;
  reopened: boolean;
  /** Whether the user's terminal now shows it. */
  shown: boolean;
}

/** Takes the user to a conversation. Whatever they leave goes on running. */
export function checkout({ name, from }: CheckoutRequest, caller: Caller): Promise<CheckedOut> {
  return reopening(async (liveTree) => {
    const at = callerAt(caller, from);
    return goTo(liveTree, nodeFor(liveTree, await findSource(liveTree, name, caller, from)), at);
  });
}

/** Goes back to where the user was before forkmux last moved them, be that a plain shell. */
export function checkoutPrevious(
  from: string | undefined,
  caller: Caller,
): Promise<Partial<CheckedOut> & Pick<CheckedOut, 'pane' | 'shown'>> {
  return reopening(async (liveTree) => {
    const at = callerAt(caller, from);
    const here = paneOfCaller(liveTree, at);
    const pane = paneById(liveTree, await previousPane(here));
    if (!pane)
      throw new ForkmuxError(
        'no_previous',
        'There is no open pane to go back to. forkmux checkout lists the conversations.',
      );
    const { node } = ownConversation(liveTree, callerAt(caller, pane.id));
    if (node) return goTo(liveTree, node, at);
    const shown = await reveal(pane, liveTree.panes, here);
    return { pane: shown, shown: await focus(shown, here) };
  });
}

/** Shows a node, reopening it if need be. Call it within `reopening`. */
export async function goTo(liveTree: LiveTree, node: Node, caller: Caller): Promise<CheckedOut> {
  const here = paneOfCaller(liveTree, caller);
  const { state, pane: own, live } = statusOf(liveTree, node);
  if (live && !own && !live.background) {
    throw new ForkmuxError(
      'open_elsewhere',
      `"${node.name}" is open outside this tmux, as process ${live.pid}. Use it there, or fork it with forkmux this NAME --from ${node.id}.`,
    );
  }
  const reopened = !own || state === 'failed';
  const pane = reopened
    ? await openAgain(liveTree, node, here, ownSource(liveTree, caller)?.live?.pid)
    : await reveal(own!, liveTree.panes, here);
  const shown =
    (await focus(pane, here)) || (pane.socket === here?.socket && pane.session === here.session);
  if (state === 'failed') {
    liveTree.panes = liveTree.panes.filter((other) => other !== own);
    await killPanes([own!], pane, undefined);
  }
  return { node: await viewOf(liveTree, node), pane, reopened, shown };
}

async function openAgain(
  liveTree: LiveTree,
  node: Node,
  here: Pane | undefined,
  envPid: number | undefined,
): Promise<Pane> {
  if (!here || isParked(here)) return reopen(liveTree, node, { kind: 'session' }, envPid);
  if (!node.in_place) return reopen(liveTree, node, { kind: node.mode, beside: here }, envPid);
  return swap(await reopen(liveTree, node, { kind: 'parked', beside: here }, envPid), here);
}

export function nodeFor(liveTree: LiveTree, source: Source): Node {
  if (source.node) return source.node;
  const { id, provider, cwd, pane, live } = source;
  const root = addNode(liveTree.tree, newNode({ id, name: ROOT_NAME, provider, cwd }));
  noteLocation(root, pane, live);
  return root;
}
