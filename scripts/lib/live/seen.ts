import { agentOf } from '../agents/registry.ts';
import { withWarningsTo } from '../system/output.ts';
import type { Pane } from '../tmux/panes.ts';
import { ROOT_NAME } from '../tree/names.ts';
import type { Node } from '../tree/node.ts';
import { addNode, newNode, type Tree } from '../tree/tree.ts';
import type { Live, Survey } from './survey.ts';

/** A conversation that was neither forked nor named. It is in the tree for as long as it is open. */
export const isOnlySeen = (node: Node): boolean => Boolean(node.seen) && node.children.length === 0;

/** Notes a conversation in tmux as a root, with its options, which `restore` could not learn later. */
export function addSeen(tree: Tree, running: Live): Node {
  const { id, provider, cwd, startedAt } = running;
  const agent = agentOf(provider);
  const launch = withWarningsTo(
    () => {},
    () => agent.launchOf({ running, history: agent.historyOf(id, cwd) }),
  );
  return addNode(
    tree,
    newNode({
      id,
      provider,
      cwd,
      name: ROOT_NAME,
      created_at: new Date(startedAt).toISOString(),
      launch: { ...launch, at: new Date().toISOString() },
      seen: true,
    }),
  );
}

/** Whether a node's server is dead, and another on its socket has died since. */
export function outlivedIn(tree: Tree, panes: Pane[]): (node: Node) => boolean {
  const live = new Set(panes.map(({ server }) => server));
  const started = (server = ''): number => Number(server.split(':')[1]);
  const last = new Map<string | undefined, number>();
  for (const { server, socket } of tree.values())
    if (server && !live.has(server))
      last.set(socket, Math.max(started(server), last.get(socket) ?? 0));
  return ({ server, socket }) => !live.has(server ?? '') && started(server) < last.get(socket)!;
}

/** Drops those that the user closed, or did not restore. */
export function dropSeen(tree: Tree, { panes }: Survey): boolean {
  const seen = [...tree.values()].filter(isOnlySeen);
  const isOutlived = seen.length > 0 && outlivedIn(tree, panes);
  const gone = seen.filter((node) => node.ended || (isOutlived && isOutlived(node)));
  for (const { id } of gone) tree.delete(id);
  return gone.length > 0;
}
