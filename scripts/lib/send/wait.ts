import type { Caller } from '../conversation/caller.ts';
import { type LiveTree, loadLiveTree } from '../live/live-tree.ts';
import { processes } from '../system/processes.ts';
import { poll } from '../system/wait.ts';
import type { Node } from '../tree/node.ts';
import { isWorking, type Progress, progressOf, replyOf } from './progress.ts';
import { currentNode, findTargets, refuseOwn } from './target.ts';

/** A client's title and files change one after the other, so for a moment it can seem to hold nothing. */
const LOST_MS = 2000;

export interface WaitRequest {
  names: string[];
  from?: string;
  /** In seconds. By default there is no limit. */
  timeout?: number;
}

export interface Waited extends Progress {
  timed_out: boolean;
  /** The reply that ended its last turn. Null unless it has finished. */
  reply: string | null;
}

/** Waits until each fork has finished, needs the user or has ended. */
export async function wait(
  { names, from, timeout }: WaitRequest,
  caller: Caller,
): Promise<Waited[]> {
  const liveTree = await loadLiveTree();
  const nodes = await findTargets(liveTree, names, from, caller);
  refuseOwn(liveTree, nodes, caller);
  return untilAtRest(nodes, timeout);
}

/** A reply to a prompt from before `since` does not count. */
export async function untilAtRest(nodes: Node[], seconds = Infinity, since = 0): Promise<Waited[]> {
  const results = new Map<Node, Waited>();
  const isPending = (node: Node): boolean => results.get(node)?.timed_out ?? true;
  const lostAt = new Map<Node, number>();
  const mayReturn = (node: Node, { state }: Waited): boolean => {
    const isLost = state === 'stopped' && node.process && processes.info(parseInt(node.process));
    if (!isLost) lostAt.delete(node);
    else if (!lostAt.has(node)) lostAt.set(node, Date.now());
    return Date.now() - (lostAt.get(node) ?? 0) < LOST_MS;
  };
  const haveRested = async (): Promise<boolean> => {
    const liveTree = await loadLiveTree();
    for (const node of nodes.filter(isPending)) {
      const result = await resultOf(liveTree, currentNode(liveTree, node), since);
      results.set(node, { ...result, timed_out: result.timed_out || mayReturn(node, result) });
    }
    return !nodes.some(isPending);
  };
  await poll(haveRested, { seconds, every: 150 });
  return nodes.map((node) => results.get(node)!);
}

async function resultOf(liveTree: LiveTree, node: Node, since: number): Promise<Waited> {
  const progress = await progressOf(liveTree, node);
  const reply = progress.finished ? await replyOf(liveTree, node, since) : null;
  return { ...progress, timed_out: isWorking(progress), reply };
}
