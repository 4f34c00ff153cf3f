import { execa } from 'execa';
import { agentOf } from '../agents/registry.ts';
import { loadConfig } from '../config/load.ts';
import { pause } from '../system/wait.ts';
import { announce } from '../tmux/messages.ts';
import { listPanes, type Pane, samePane, setPaneOptions } from '../tmux/panes.ts';
import type { Node } from '../tree/node.ts';
import { loadLiveTree, statusOf } from './live-tree.ts';
import { type Live, liveIn } from './survey.ts';

/**
 * Shows a fork's state to tmux for as long as a turn lasts, and says when it needs the user. No
 * hook could do that: none fires when a turn is interrupted or a permission is granted.
 */
export async function watchTurn(id: string): Promise<void> {
  const liveTree = await loadLiveTree();
  const node = liveTree.tree.get(id);
  const { pane, live: first } = node?.parent ? statusOf(liveTree, node) : {};
  if (!node || !pane) return;

  let shown: string | undefined;
  for (let live: Live | undefined = first; ;) {
    const state = live?.state ?? 'idle';
    if (state !== shown) {
      await setPaneOptions(pane, { '@forkmux_state': state }).catch(() => {});
      if (live && state !== 'busy') await tell(node, pane, live);
      shown = state;
    }
    await pause(250);
    const panes = agentOf(node.provider).tellsByTitle ? await listPanes(pane.socket) : [pane];
    live = liveIn(panes).find((now) => samePane(now.pane, pane));
    // One more look at the end, since a queued prompt starts the next turn at once.
    if (state === 'idle' && (live?.state ?? 'idle') === 'idle') return;
  }
}

async function tell({ id, name, cwd }: Node, pane: Pane, { state, detail }: Live): Promise<void> {
  const message =
    state === 'waiting'
      ? `${name} needs you${detail ? `: ${detail}` : ''}`
      : `${name} has finished`;
  const isUnseen = await announce(pane, `forkmux: ${message}`).catch(() => false);
  const command = isUnseen && loadConfig().notifyCommand;
  if (!command) return;

  notify(command, cwd, {
    FORKMUX_ID: id,
    FORKMUX_NAME: name,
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
