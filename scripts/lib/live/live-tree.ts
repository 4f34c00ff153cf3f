import { AGENTS } from '../agents/registry.ts';
import { codeOf, isUnwritable } from '../system/errors.ts';
import { lastOutput, type Pane, screenOf } from '../tmux/panes.ts';
import { changeTree, readTree } from '../tree/file.ts';
import type { Node, NodeView, State } from '../tree/node.ts';
import type { Tree } from '../tree/tree.ts';
import { isLeaving, reconcile } from './reconcile.ts';
import { type Live, liveIn, type Survey, survey } from './survey.ts';

/** The tree and what is running, in agreement. */
export interface LiveTree extends Survey {
  tree: Tree;
}

export interface Status {
  state: State;
  pane?: Pane;
  live?: Live;
}

/** Takes the lock only if the tree turns out to be out of date. */
export async function loadLiveTree(): Promise<LiveTree> {
  const { tree, corrupt } = readTree();
  const found = await survey(tree);
  const liveTree = { tree, ...found };
  if (!reconcile(tree, found) && !corrupt) return liveTree;
  return changeLiveTree((fresh) => fresh).catch((error: unknown) => {
    if (isUnwritable(error)) return liveTree;
    throw error;
  });
}

/** Looks and changes the tree under one lock, so that no other forkmux acts in between. */
export async function changeLiveTree<T>(
  change: (liveTree: LiveTree) => Promise<T> | T,
): Promise<T> {
  return changeTree(async (tree) => {
    const found = await survey(tree);
    reconcile(tree, found);
    return change({ tree, ...found });
  });
}

export function statusOf({ panes, running: all }: LiveTree, node: Node): Status {
  const own = node.tag ? panes.find(({ tag }) => tag === node.tag) : undefined;
  const live = own
    ? all.find(({ pane }) => pane === own)
    : all.find(
        (now) => (now.process === node.process || now.id === node.id) && !isLeaving(node, now),
      );
  const state = live?.state ?? (own ? (own.dead ? 'failed' : 'starting') : 'stopped');
  return { state, pane: own ?? live?.pane, live };
}

export const isOpen = (liveTree: LiveTree, node: Node): boolean =>
  statusOf(liveTree, node).state !== 'stopped';

/** A node as commands give it. Only a pane that failed or is slow to start costs a call to tmux. */
export async function viewOf(liveTree: LiveTree, node: Node): Promise<NodeView> {
  const { state, pane, live } = statusOf(liveTree, node);
  const view = plainView(node, state);
  if (pane) view.pane_id = pane.id;
  if (live?.detail) view.detail = live.detail;
  if (state === 'failed') view.detail = await lastOutput(pane!);
  if (state === 'starting' && Date.now() - Date.parse(node.launch?.at ?? node.created_at) > 700) {
    const detail = AGENTS[node.provider]?.dialogOn(await screenOf(pane!));
    if (detail) return { ...view, state: 'waiting', detail };
  }
  return view;
}

export function plainView(node: Node, state: State): NodeView {
  const { id, name, parent, provider, mode, cwd, created_at } = node;
  const closed = state === 'stopped' && node.closed_at !== undefined;
  return {
    id,
    name,
    parent,
    provider,
    mode,
    pane_id: closed ? null : node.pane_id,
    cwd,
    state,
    created_at,
    closed,
  };
}

/** As `loadLiveTree`, but it never writes the tree, and so works inside an agent's sandbox. */
export async function readLiveTree(): Promise<LiveTree> {
  const { tree } = readTree();
  const found = await survey(tree).catch((error: unknown) => {
    if (codeOf(error) !== 'tmux_denied') throw error;
    return { panes: [], socket: undefined, running: liveIn([]) };
  });
  reconcile(tree, found);
  return { tree, ...found };
}
