import type { Caller } from '../conversation/caller.ts';
import { callerAt, ownConversation } from '../live/caller.ts';
import { viewOf } from '../live/live-tree.ts';
import { findSource } from '../resolve/resolve.ts';
import { ForkmuxError } from '../system/errors.ts';
import type { State } from '../tree/node.ts';
import { parentOf } from '../tree/tree.ts';
import { type CheckedOut, goTo } from './checkout.ts';
import { reopening } from './reopen.ts';

/** Goes to a fork's parent, and leaves the fork open. */
export function goToParent(from: string | undefined, caller: Caller): Promise<CheckedOut> {
  return reopening(async (liveTree) => {
    const { node } = await findSource(liveTree, from, caller);
    const parent = node && parentOf(liveTree.tree, node);
    if (parent) return goTo(liveTree, parent, callerAt(caller, from));
    throw new ForkmuxError('at_root', 'This is the root of its tree, so it has no parent.');
  });
}

/** Goes round the conversations that wait for the user: those with a question, then those that are done. */
export function goToNext(from: string | undefined, caller: Caller): Promise<CheckedOut> {
  return reopening(async (liveTree) => {
    const at = callerAt(caller, from);
    const own = ownConversation(liveTree, at).node;
    const nodes = [...liveTree.tree.values()];
    const start = own ? nodes.indexOf(own) + 1 : 0;
    const forks = [...nodes.slice(start), ...nodes.slice(0, start)].filter((node) => node !== own);
    const views = await Promise.all(forks.map((node) => viewOf(liveTree, node)));
    const first = (wanted: State): number =>
      views.findIndex(({ state, pane_id }) => state === wanted && pane_id);
    const next = forks[first('waiting')] ?? forks[first('idle')];
    if (next) return goTo(liveTree, next, at);
    throw new ForkmuxError('none_waiting', 'No other conversation is waiting for you.');
  });
}
