import { execa } from 'execa';
import { agentOf } from '../agents/registry.ts';
import { loadConfig } from '../config/load.ts';
import { mailTo } from '../conversation/mod-files.ts';
import { harmless, oneLine } from '../system/text.ts';
import { pause } from '../system/wait.ts';
import { announce } from '../tmux/messages.ts';
import { listPanes, type Pane, samePane, setPaneOptions } from '../tmux/panes.ts';

import type { Node } from '../tree/node.ts';
import { family } from '../tree/tree.ts';
import { labelOf, pathLabelOf } from './labels.ts';
import { type LiveTree, loadLiveTree, statusOf } from './live-tree.ts';
import { type Live, liveIn } from './survey.ts';

type State = { state: Live['state'] | 'failed'; detail?: string };

/** Shows tmux a state that a client has told us of, and says when it needs the user. */
export async function showState(id: string, now: State): Promise<void> {
  const liveTree = await loadLiveTree();
  const node = liveTree.tree.get(id);
  const { pane } = node ? statusOf(liveTree, node) : {};
  if (node && pane) await showAndTell(liveTree, node, pane, now);
}

/**
 * The same for as long as a turn lasts, for a client with no mod. No hook could do that: none fires
 * when a turn is interrupted or a permission is granted.
 */
export async function watchTurn(id: string): Promise<void> {
  const liveTree = await loadLiveTree();
  const node = liveTree.tree.get(id);
  const { pane, live: first } = node ? statusOf(liveTree, node) : {};
  if (!node || !pane) return;

  let shown: string | undefined;
  for (let live: Live | undefined = first; ;) {
    const state = live?.state ?? 'idle';
    if (state !== shown) {
      await showAndTell(liveTree, node, pane, live);
      shown = state;
    }
    await pause(250);
    const panes = agentOf(node.provider).tellsByTitle ? await listPanes(pane.socket) : [pane];
    live = liveIn(panes).find((now) => samePane(now.pane, pane));
    // One more look at the end, since a queued prompt starts the next turn at once.
    if (state === 'idle' && (live?.state ?? 'idle') === 'idle') return;
  }
}

export async function showAndTell(
  liveTree: LiveTree,
  node: Node,
  pane: Pane,
  now: State | undefined,
): Promise<void> {
  const { id, cwd } = node;
  const name = labelOf(node);
  const { state = 'idle', detail } = now ?? {};

  if (now)
    await setPaneOptions(pane, {
      '@forkmux_state': state,
      '@forkmux_path': pathLabelOf(liveTree.tree, node),
    }).catch(() => {});
  else await setPaneOptions(pane, { '@forkmux_state': state }).catch(() => {});
  if (!now || state === 'busy') return;

  const cause = detail ? `: ${oneLine(detail.split('\n').slice(-3).join(' '), 200)}` : '';
  const message = `${name} ${{ waiting: `needs you${cause}`, failed: `has failed${cause}`, idle: 'has finished' }[state]}`;
  // Its family hears of every turn. Other conversations hear only of one that needs the user.
  const near =
    state === 'idle'
      ? family(liveTree.tree, node).flatMap((each) => statusOf(liveTree, each).live ?? [])
      : liveTree.running;
  const told = near.filter((live) => live.report && live.id !== id);
  const panes = told.flatMap((live) => live.pane ?? []);
  const isUnseen = await announce(pane, `forkmux: ${message}`, undefined, panes).catch(
    () => undefined,
  );
  if (isUnseen === false) return;
  for (const { pid } of told) mailTo(pid, { notice: harmless(message) });
  const command = isUnseen && loadConfig().notifyCommand;
  if (!command) return;

  notify(command, cwd, {
    FORKMUX_ID: id,
    FORKMUX_NAME: node.name,
    FORKMUX_STATE: state,
    FORKMUX_MESSAGE: message,
  });
}

/** Starts the user's notify command. What happened reaches it in variables, never in its text. */
function notify(command: string, cwd: string, env: Record<string, string>): void {
  void execa('/bin/sh', ['-c', command], {
    cwd,
    env,
    stdio: 'ignore',
    timeout: 60_000,
    reject: false,
  });
}
