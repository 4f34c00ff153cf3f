import { processes } from '../system/processes.ts';
import { pause, poll } from '../system/wait.ts';
import { setPaneOptions } from '../tmux/panes.ts';
import { changeTree, readTree } from '../tree/file.ts';
import { loadLiveTree } from './live-tree.ts';

/** A machine that shuts down ends its programs in any order, but within this time. */
const SHUTDOWN_MS = 1500;

/** Notes that the user has closed a conversation, while that can still be told from tmux's death. */
export async function main([id, reason]: string[]): Promise<void> {
  const node = readTree().tree.get(id!);
  if (!node?.process || reason === 'clear' || reason === 'resume') return;
  const hasGone = (): boolean => !processes.info(parseInt(node.process!));
  if (!(await poll(hasGone, { seconds: 10 }))) return;
  // Its pane may have been the last, and taken the server with it.
  if (reason === 'prompt_input_exit')
    await changeTree((tree) => {
      if (tree.get(id!)?.process === node.process) tree.get(id!)!.ended = true;
    });
  else await pause(SHUTDOWN_MS);

  const { panes, running } = await loadLiveTree();
  const shell = panes.find(({ id, server }) => id === node.pane_id && server === node.server);
  if (shell && !shell.tag && !running.some(({ pane }) => pane === shell))
    await setPaneOptions(shell, { '@forkmux_state': '', '@forkmux_path': '' });
}
