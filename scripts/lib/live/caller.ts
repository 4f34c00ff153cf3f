import type { Caller } from '../conversation/caller.ts';
import { ancestry } from '../system/processes.ts';
import type { Pane } from '../tmux/panes.ts';
import type { Node } from '../tree/node.ts';
import type { LiveTree } from './live-tree.ts';
import type { Live } from './survey.ts';

export const isPaneId = (ref: string | undefined): ref is `%${number}` => /^%\d+$/.test(ref ?? '');

/** A pane of the caller's own server. */
export const paneById = (liveTree: LiveTree, id: string | undefined): Pane | undefined =>
  liveTree.panes.find((pane) => pane.id === id && pane.socket === liveTree.socket);

/** `--from %3` stands for a caller in that pane, which is all that a tmux key knows. */
export function callerAt(caller: Caller, from: string | undefined): Caller {
  return isPaneId(from) ? { cwd: caller.cwd, pane: from } : caller;
}

/** The caller's own conversation, else the one in the caller's pane. */
export function ownConversation(
  liveTree: LiveTree,
  caller: Caller,
): { id?: string; live?: Live; node?: Node } {
  const pane = paneById(liveTree, caller.pane);
  const inPane = pane && liveTree.running.find((live) => live.pane === pane);
  const named = isBorrowed(caller, inPane) ? undefined : caller.conversation;
  const withId = liveTree.running.filter(({ id }) => id === named?.id);
  const live = named ? (withId.find(({ pid }) => pid === named.pid) ?? withId[0]) : inPane;
  const id = named?.id ?? live?.id;
  const tag = named ? live?.pane?.tag : pane?.tag;
  const node =
    liveTree.tree.get(id ?? '') ??
    [...liveTree.tree.values()].find(
      (node) => (tag && node.tag === tag) || (live && node.process === live.process),
    );
  return { id: id ?? node?.id, live, node };
}

/** The pane that the caller is in. Codex's shared daemon cannot name it, but its thread shows it. */
export const paneOfCaller = (liveTree: LiveTree, caller: Caller): Pane | undefined =>
  caller.pane ? paneById(liveTree, caller.pane) : ownConversation(liveTree, caller).live?.pane;

/** The pane that the user was in when `to` made this fork, if it is still there. */
export function paneLeft(
  { running: live, panes }: LiveTree,
  { came_from }: Node,
): Pane | undefined {
  if (!came_from) return undefined;
  const { conversation, pane_id, server } = came_from;
  return (
    live.find(({ id }) => id === conversation)?.pane ??
    panes.find((pane) => pane.id === pane_id && pane.server === server)
  );
}

/** A tmux server started from inside an agent hands that agent's variables to every pane. */
function isBorrowed({ conversation, inHook }: Caller, inPane: Live | undefined): boolean {
  if (inHook || !conversation || !inPane || inPane.id === conversation.id) return false;
  const above = [...ancestry(process.pid)];
  return conversation.pid ? !above.includes(conversation.pid) : above.includes(inPane.pid);
}
