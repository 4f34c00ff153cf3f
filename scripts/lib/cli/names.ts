import { SETTINGS } from '../config/settings.ts';
import type { Caller } from '../conversation/caller.ts';
import { loadLiveTree } from '../live/live-tree.ts';
import { queue, type QueueNode } from '../navigate/queue.ts';
import { snapshotsFor } from '../resolve/snapshot.ts';
import type { NameKind, Suggestion } from './suggest.ts';

/** The things of one kind that the caller can name now. */
export async function namesOf(kind: NameKind, caller: Caller): Promise<Suggestion[]> {
  const names = new Map<string, string | undefined>();
  switch (kind) {
    case 'node':
      for (const { name, state, closed } of await forksFor(caller)) {
        if (!closed || !names.has(name)) names.set(name, closed ? 'closed' : state);
      }
      break;
    case 'snapshot':
      for (const { name, prompt } of await snapshotsFor(await loadLiveTree(), undefined, caller))
        names.set(name, prompt);
      break;
    case 'setting':
      for (const { name, description } of SETTINGS) names.set(name, description);
  }
  return [...names].map(([word, description]) => ({ word, description }));
}

/** The caller's tree, or every tree. Closed forks can still be reopened, merged and compared. */
async function forksFor(caller: Caller): Promise<QueueNode[]> {
  const trees: QueueNode[][] = [];
  for (const node of await queue({ all: true }, caller)) {
    if (node.parent === null || trees.length === 0) trees.push([]);
    trees.at(-1)!.push(node);
  }
  return trees.find((nodes) => nodes.some(({ current }) => current)) ?? trees.flat();
}
