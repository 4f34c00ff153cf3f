import type { Running } from '../agents/agent.ts';
import { AGENTS } from '../agents/registry.ts';
import { ancestry, processes } from '../system/processes.ts';
import { listPanes, type Pane } from '../tmux/panes.ts';
import type { Tree } from '../tree/tree.ts';

/** An open conversation, with its pane if it has one to itself. */
export type Live = Running & { pane?: Pane };

/** What is running now. */
export interface Survey {
  /** Those of the caller's server first. */
  panes: Pane[];
  /** The caller's server, if it is running. */
  socket: string | undefined;
  running: Live[];
}

/** Asks the caller's tmux server, and every other one that may have a node's pane. */
export async function survey(tree: Tree): Promise<Survey> {
  const panes = await listPanes();
  const socket = panes[0]?.socket;
  const others = new Set<string>();
  const closedOn = new Map<string | undefined, string>();
  for (const node of tree.values()) {
    if (!node.socket || node.socket === socket || node.ended) continue;
    if (node.closed_at) closedOn.set(node.server, node.socket);
    else others.add(node.socket);
  }
  // A closed node still has its pane if `off` was killed on the way.
  for (const [server = '', other] of closedOn) {
    if (!others.has(other) && processes.info(parseInt(server))) others.add(other);
  }
  for (const other of others) panes.push(...(await listPanes(other)));
  return { panes, socket, running: liveIn(panes) };
}

/**
 * Pairs conversations with panes by descent from the pane's process: pane ids repeat across
 * servers, and an agent that another agent started has the same `TMUX_PANE`.
 */
export function liveIn(panes: Pane[]): Live[] {
  const byPid = new Map(panes.filter(({ dead }) => !dead).map((pane) => [pane.pid, pane]));
  const live: Live[] = Object.values(AGENTS).flatMap((agent) => agent.running(panes));
  const nearest = new Map<Pane, { conversation: Live; distance: number }>();
  for (const conversation of live) {
    let distance = processes.info(conversation.pid)?.suspended ? 100 : 0;
    for (const pid of ancestry(conversation.terminal ?? conversation.pid)) {
      const pane = byPid.get(pid);
      distance++;
      if (!pane) continue;

      if (distance < (nearest.get(pane)?.distance ?? Infinity))
        nearest.set(pane, { conversation, distance });
      break;
    }
  }
  for (const [pane, { conversation }] of nearest) conversation.pane = pane;
  return live;
}
