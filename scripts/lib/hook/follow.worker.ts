import { agentOf } from '../agents/registry.ts';
import { collect, post } from '../conversation/inbox.ts';
import { introduction } from '../fork/launch.ts';
import { relabel } from '../live/labels.ts';
import { loadLiveTree } from '../live/live-tree.ts';
import { latestId } from '../live/reconcile.ts';
import { liveIn } from '../live/survey.ts';
import { poll } from '../system/wait.ts';
import { listPanes } from '../tmux/panes.ts';
import { parentOf } from '../tree/tree.ts';

/** Keeps the tree true when a client moves on by /clear, /resume, /branch or /compact. */
export async function main([id, source]: string[]): Promise<void> {
  // The hook fires a moment before the client says anywhere else what it now holds.
  const hasArrived = async (): Promise<boolean> =>
    liveIn(await listPanes()).some(
      (live) => live.id === id && agentOf(live.provider).historyOf(id, live.cwd),
    );
  if (!(await poll(hasArrived, { seconds: 2 }))) return;
  const liveTree = await loadLiveTree();
  const node = liveTree.tree.get(id!);
  if (!node) return;

  const parent = parentOf(liveTree.tree, node);
  const isSame = (earlier: string): boolean =>
    source === 'clear' || latestId({ ...node, id: earlier }) === node.id;
  const unread = (node.earlier_ids ?? []).filter(isSame).flatMap(collect);
  for (const text of unread) post(node.id, text);
  if (parent && source === 'compact') post(node.id, introduction(node.name, parent.name));
  await relabel(liveTree, node);
}
