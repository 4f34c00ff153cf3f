import { agentOf } from '../agents/registry.ts';
import { loadLiveTree, statusOf, viewOf } from '../live/live-tree.ts';
import { holderOf } from '../live/reconcile.ts';
import { ForkmuxError } from '../system/errors.ts';
import { poll } from '../system/wait.ts';
import { screenOf } from '../tmux/panes.ts';
import type { NodeView } from '../tree/node.ts';

/** Waits until a fork's agent shows its prompt, or a question that only the user may answer. */
export async function untilReady({ id, name }: NodeView, seconds = 120): Promise<NodeView> {
  const view = await poll(() => readyView(id), { seconds, every: 40 });
  if (!view)
    throw new ForkmuxError(
      'timeout',
      `"${name}" was not ready in ${seconds} s. Look at it with forkmux checkout ${name}.`,
    );
  if (view.state !== 'failed' && view.state !== 'stopped') return view;
  const output = view.detail ? ` Its last output:\n${view.detail}` : '';
  throw new ForkmuxError(
    'fork_failed',
    `"${name}" ended as it started.${output}\nClear it away with forkmux off ${name}.`,
  );
}

async function readyView(id: string): Promise<NodeView | undefined> {
  const liveTree = await loadLiveTree();
  const node = holderOf(liveTree.tree, id);
  if (!node) return undefined;
  const view = await viewOf(liveTree, node);
  if (view.state !== 'idle') return view.state === 'starting' ? undefined : view;
  const { pane } = statusOf(liveTree, node);
  return !pane || agentOf(node.provider).promptOn(await screenOf(pane)) ? view : undefined;
}
