import { lastOutput } from '../tmux/panes.ts';
import { loadLiveTree, statusOf } from './live-tree.ts';
import { showAndTell } from './watch.ts';

/** tmux runs this when the agent in a pane of ours has failed. */
export async function main([tag]: string[]): Promise<void> {
  const liveTree = await loadLiveTree();
  const node = [...liveTree.tree.values()].find((node) => node.tag === tag);
  const { state, pane } = node ? statusOf(liveTree, node) : {};
  if (node && pane && state === 'failed')
    await showAndTell(liveTree, node, pane, { state, detail: await lastOutput(pane) });
}
