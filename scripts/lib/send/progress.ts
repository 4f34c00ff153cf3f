import { conclusionOf, type Turn } from '../conversation/model.ts';
import { type LiveTree, viewOf } from '../live/live-tree.ts';
import { conversationOf, sourceOf } from '../live/source.ts';
import type { Node, NodeView } from '../tree/node.ts';

/** A client is idle for a moment before it takes up its first prompt. After this, it never will. */
const UPTAKE_MS = 30_000;

export interface Progress extends NodeView {
  /** It has ended its reply to the last prompt, or was never given one. */
  finished: boolean;
}

/** Whether it will get further without the user. */
export const isWorking = ({ state }: NodeView): boolean => state === 'starting' || state === 'busy';

export async function progressOf(liveTree: LiveTree, node: Node): Promise<Progress> {
  const view = await viewOf(liveTree, node);
  if (isWorking(view) || view.state === 'waiting') return { ...view, finished: false };

  const last = (await ownPart(liveTree, node)).turns.at(-1);
  const { id, live } = sourceOf(liveTree, node);
  const prompted = Date.parse(node.prompted_at ?? '');
  const isCleared = id !== node.id || Boolean(node.earlier_ids?.length);
  const isUnanswered = !isCleared && prompted > (last ? Date.parse(last.timestamp) : 0);
  if (view.state !== 'idle') {
    return { ...view, finished: view.state === 'stopped' && !isUnanswered && !!last?.complete };
  }
  const since = Math.max(prompted, live?.changedAt ?? 0);
  return isUnanswered && Date.now() - since < UPTAKE_MS
    ? { ...view, state: 'starting', finished: false }
    : { ...view, finished: true };
}

/** Empty if its last prompt came before `since`. */
export async function replyOf(liveTree: LiveTree, node: Node, since: number): Promise<string> {
  const last = (await ownPart(liveTree, node, since)).turns.at(-1);
  return last && Date.parse(last.timestamp) >= since ? conclusionOf(last) : '';
}

/** What a fork has said and spent since it was made. */
export interface Usage {
  /** Its last reply. */
  reply: string;
  tokens: Turn['tokens'];
  /** From its first prompt to its last reply, or until now. */
  seconds: number;
}

export async function usageOf(liveTree: LiveTree, node: Node, view: NodeView): Promise<Usage> {
  const { turns, updatedAt } = await ownPart(liveTree, node);
  const total = (key: keyof Turn['tokens']): number =>
    turns.reduce((sum, { tokens }) => sum + tokens[key], 0);
  const end = isWorking(view) ? Date.now() : Date.parse(updatedAt ?? '');
  return {
    reply: turns.length > 0 ? conclusionOf(turns.at(-1)!) : '',
    tokens: { input: total('input'), output: total('output') },
    seconds: (end - Date.parse(turns[0]?.timestamp ?? '')) / 1000 || 0,
  };
}

/** The turns that a fork did not inherit. */
async function ownPart(
  liveTree: LiveTree,
  node: Node,
  since?: number,
): Promise<{ turns: Turn[]; updatedAt?: string }> {
  const { turns = [], updatedAt } = (await conversationOf(sourceOf(liveTree, node), since)) ?? {};
  const made = node.parent === null ? 0 : Date.parse(node.created_at);
  return { turns: turns.filter(({ timestamp }) => Date.parse(timestamp) >= made), updatedAt };
}
