import { callerFromEnvironment } from '../agents/registry.ts';
import { vacate } from '../tmux/focus.ts';
import { parentOf } from '../tree/tree.ts';
import { ownConversation, paneById } from './caller.ts';
import { loadLiveTree, statusOf } from './live-tree.ts';

/** Runs in a pane that took another's place, when its agent exits, and gives the place back. */
export async function main(): Promise<void> {
  const caller = callerFromEnvironment();
  const liveTree = await loadLiveTree();
  const pane = paneById(liveTree, caller.pane);
  const { node } = ownConversation(liveTree, caller);
  const parent = node && parentOf(liveTree.tree, node);
  if (pane)
    await vacate(liveTree.panes, [pane], parent && statusOf(liveTree, parent).pane, undefined);
}
