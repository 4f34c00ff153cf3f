import { agentOf, AGENTS } from '../agents/registry.ts';
import type { Provider } from '../conversation/model.ts';
import { isParked, type Pane } from '../tmux/panes.ts';
import { freeName, nameFrom, ROOT_NAME } from '../tree/names.ts';
import type { Node } from '../tree/node.ts';
import { addNode, family, newNode, rekey, renameNode, type Tree } from '../tree/tree.ts';
import { nodesOn } from './pane-record.ts';
import { addSeen, dropSeen, isOnlySeen } from './seen.ts';
import type { Live, Survey } from './survey.ts';

/** Brings the tree in line with what is running. Returns whether it changed anything. */
export function reconcile(tree: Tree, found: Survey): boolean {
  return [adoptPanes, followConversations, noteEndings, dropSeen]
    .map((step) => step(tree, found))
    .includes(true);
}

/** Notes where a node runs now. Returns whether that is news. */
export function noteLocation(node: Node, pane: Pane | undefined, live?: Live): boolean {
  // An agent outlives its dead server for a moment, and `restore` must still know that it had one.
  const isSameAgent = live !== undefined && live.process === node.process;
  const now: Partial<Node> = {
    pane_id: pane?.id ?? null,
    socket: pane?.socket ?? (isSameAgent ? node.socket : undefined),
    server: pane?.server ?? (isSameAgent ? node.server : undefined),
    session: pane && !node.parent && !isParked(pane) ? pane.sessionName : node.session,
    process: live?.process,
    cwd: live?.cwd ?? node.cwd,
    background: live?.background ? true : undefined,
    ended: undefined,
  };
  // Only get-forked's own pane id can show that a pane is one which it opened.
  if (isFromGetForked(node)) delete now.pane_id;
  const changed = Object.entries(now).some(([key, value]) => node[key as keyof Node] !== value);
  Object.assign(node, now);
  return changed;
}

export const isFromGetForked = (node: Node): boolean =>
  node.parent !== null && !node.tag && !node.launch && !node.in_place && !node.background;

/** A pane of ours with no node: forks.json was lost, or a launch was killed before it was noted. */
function adoptPanes(tree: Tree, { panes }: Survey): boolean {
  const tags = new Set([...tree.values()].map(({ tag }) => tag));
  let changed = false;
  for (const pane of panes.filter(({ tag }) => tag && !tags.has(tag))) {
    const line = nodesOn(pane);
    if (line.length === 0) continue;
    let above: Node | undefined;
    for (const node of line.toReversed()) {
      above = holderOf(tree, node.id) ?? addNode(tree, { ...node, parent: above?.id ?? null });
    }
    Object.assign(above!, { tag: pane.tag, closed_at: undefined });
    noteLocation(above!, pane);
    changed = true;
  }
  return changed;
}

/** One process holds one conversation after another, through /clear, /resume and /branch. */
function followConversations(tree: Tree, { running: live }: Survey): boolean {
  let changed = false;
  for (const now of live) {
    let was = [...tree.values()].find(
      ({ tag, process }) => (tag && tag === now.pane?.tag) || process === now.process,
    );
    // With no fork and no name, nothing ties it to the conversation that its process held before.
    if (was && was.id !== now.id && isOnlySeen(was) && !was.tag && latestId(was) !== now.id) {
      changed = tree.delete(was.id);
      was = undefined;
    }
    let node = was ?? tree.get(now.id);
    if (node?.id !== now.id) {
      const next = successor(tree, was, now, live);
      changed ||= next !== undefined;
      node = next ?? node;
    }
    if (!node && now.pane && !now.pane.tag && !agentOf(now.provider).isHelper?.(now))
      node = addSeen(tree, now);
    if (!node || isLeaving(node, now) || isElsewhere(node, now, live)) continue;
    if (node.tag && node.tag !== now.pane?.tag) delete node.tag;
    changed = [noteLocation(node, now.pane, now), followName(tree, node, now), changed].includes(
      true,
    );
  }
  return changed;
}

/** Takes over the name that the user gave with the client's own /rename. */
function followName(tree: Tree, node: Node, { id, name, isNamedByUser }: Live): boolean {
  if (!name || id !== node.id || name === (node.client_name ?? node.name)) return false;
  // A client that does not say who chose a name gives each fresh conversation its first one.
  const mayBeUsers = node.name !== ROOT_NAME && node.client_name !== '';
  node.client_name = name;
  const wanted = (isNamedByUser ?? mayBeUsers) && nameFrom(name);
  const others = family(tree, node).filter((other) => other !== node && !other.closed_at);
  if (wanted)
    renameNode(
      node,
      freeName(wanted, (free) => others.some(({ name }) => name === free)),
    );
  return true;
}

/** The node for a conversation that is new to its process, if the tree should have one. */
function successor(tree: Tree, was: Node | undefined, now: Live, live: Live[]): Node | undefined {
  const agent = agentOf(now.provider);
  const known = tree.get(now.id);
  // A client that is still starting can show a passing id, which has no history.
  if (!agent.historyOf(now.id, now.cwd) || (known && isElsewhere(known, now, live)))
    return undefined;
  if (was && known) return handOver(was, known);

  const origin = holderOf(tree, now.id) ? undefined : agent.branchedFrom?.(now);
  if (origin && (!was || holderOf(tree, origin))) {
    const { provider, cwd } = now;
    const parent =
      holderOf(tree, origin) ??
      addNode(tree, newNode({ id: origin, name: ROOT_NAME, provider, cwd }));
    const names = new Set(family(tree, parent).map(({ name, closed_at }) => !closed_at && name));
    const name = freeName(nameFrom(now.name ?? '') ?? 'branch', (name) => names.has(name));
    const branch = newNode({
      id: now.id,
      name,
      parent: parent.id,
      provider,
      cwd,
      ...(now.background ? { background: true } : { mode: 'pane', in_place: true }),
    });
    return was ? handOver(was, addNode(tree, branch)) : addNode(tree, branch);
  }
  if (!was) return undefined;
  rekey(tree, was, now.id);
  if (now.isNamedByUser === undefined) was.client_name = '';
  return was;
}

function handOver(from: Node, to: Node): Node {
  Object.assign(to, { tag: from.tag, closed_at: undefined });
  Object.assign(from, { tag: undefined, process: undefined, pane_id: null, ended: true });
  return to;
}

/** A node that has stopped while its server lives on was ended by the user, not by a crash. */
function noteEndings(tree: Tree, { panes, running: live }: Survey): boolean {
  const servers = new Set(panes.map(({ server }) => server));
  const present = new Set([...panes.map(({ tag }) => tag), ...live.map(({ id }) => id)]);
  let changed = false;
  for (const node of [...tree.values()]) {
    if (node.ended || node.closed_at || !servers.has(node.server ?? '')) continue;
    if (present.has(node.id) || (node.tag && present.has(node.tag))) continue;
    followContinuations(tree, node);
    changed = node.ended = true;
  }
  return changed;
}

/** Moves a node on to the id under which its client went on with it, unseen by us. */
export function followContinuations(tree: Tree, node: Node): void {
  const id = latestId(node);
  if (id !== node.id && !tree.has(id)) rekey(tree, node, id);
}

export function latestId(
  { provider, id, cwd }: { provider: Provider; id: string; cwd?: string },
  seen = [id],
): string {
  const { continuedAs, historyOf } = AGENTS[provider] ?? {};
  const path = continuedAs && historyOf!(id, cwd);
  const next = path && continuedAs!(path);
  return next && !seen.includes(next) && historyOf!(next, cwd)
    ? latestId({ provider, id: next, cwd }, [...seen, next])
    : id;
}

/** The node that holds a conversation, or once held it. */
export const holderOf = (tree: Tree, id: string): Node | undefined =>
  tree.get(id) ?? [...tree.values()].find(({ earlier_ids }) => earlier_ids?.includes(id));

/** An agent takes a moment to exit once its pane has gone. */
export const isLeaving = (node: Node, now: Live): boolean =>
  !now.pane &&
  node.socket !== undefined &&
  (node.process ?? now.process) === now.process &&
  Boolean(node.tag ?? node.closed_at);

/** The same conversation is open twice, and the node belongs to the other. */
const isElsewhere = (node: Node, now: Live, live: Live[]): boolean =>
  live.some(
    (other) =>
      other !== now &&
      other.id === node.id &&
      !isLeaving(node, other) &&
      (other.process === node.process || (node.tag !== undefined && other.pane?.tag === node.tag)),
  );
