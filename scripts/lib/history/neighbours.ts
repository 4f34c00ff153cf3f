import { relative } from 'node:path';
import { agentOf } from '../agents/registry.ts';
import type { Turn } from '../conversation/model.ts';
import { changesBetween, pathsOf } from '../git/changes.ts';
import type { Files } from '../git/shadow/files.ts';
import { endOf, timelineOf, type TurnFiles } from '../git/timeline.ts';
import type { LiveTree } from '../live/live-tree.ts';
import { conversationOf, knownSource, type Source } from '../live/source.ts';
import { realPath } from '../system/files.ts';
import { isWithin, userPath } from '../system/paths.ts';

/** By path, the name of another open conversation in the folder that has edited it since `time`. */
export async function editedByOthers(
  liveTree: LiveTree,
  own: { source: Source; timeline: TurnFiles[] },
  folder: { root: string; now: Files },
  time: number,
): Promise<Map<string, string>> {
  const { root, now } = folder;
  const edited = new Map<string, string>();
  for (const { id, cwd } of liveTree.running) {
    if (id === own.source.id || !isWithin(root, realPath(cwd))) continue;
    const other = knownSource(liveTree, id)!;
    const conversation = await conversationOf(other);
    const timeline = conversation ? timelineOf(conversation, liveTree.tree) : [];
    for (const { turn, before, after, conversation: runner } of timeline) {
      const end = turn.complete ? endOf(turn) : Infinity;
      const isShared = own.timeline.some((each) => each.turn.id === turn.id);
      if (runner !== id || isShared || end < time) continue;
      if (!turn.entries.some(({ kind }) => kind === 'tool_call')) continue;
      // Its checkpoints also hold what this conversation edited at the same time.
      const ours = own.timeline
        .filter(
          (each) =>
            endOf(each.turn) > Date.parse(turn.timestamp) && Date.parse(each.turn.timestamp) < end,
        )
        .flatMap((each) => writtenByTools(each.turn, own.source, root));
      const seen =
        before?.root === root ? pathsOf(await changesBetween(before, after ?? now, true)) : [];
      for (const path of [
        ...writtenByTools(turn, other, root),
        ...seen.filter((each) => !ours.includes(each)),
      ])
        edited.set(path, other.node?.name ?? id.slice(0, 8));
    }
  }
  return edited;
}

const writtenByTools = ({ entries }: Turn, { provider, cwd }: Source, root: string): string[] =>
  entries
    .flatMap(
      (entry) => (entry.kind === 'tool_call' && agentOf(provider).pathsEditedBy?.(entry)) || [],
    )
    .map((path) => relative(root, realPath(userPath(path, cwd))));
