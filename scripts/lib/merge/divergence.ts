import { readConversation } from '../agents/read.ts';
import { agentOf } from '../agents/registry.ts';
import type { Turn } from '../conversation/model.ts';
import { conversationOf, type Source } from '../live/source.ts';
import { lineage, type Tree } from '../tree/tree.ts';

export interface Divergence {
  /** The last turn that both have. */
  shared?: Turn;
  /** Each side's turns since. */
  sides: [Own, Own];
}

export interface Own {
  turns: Turn[];
  skippedLines: number;
}

export async function divergence(tree: Tree, one: Source, other: Source): Promise<Divergence> {
  const [ours, theirs] = await Promise.all([allTurns(one), allTurns(other)]);
  const ids = new Set(theirs.turns.map(({ id }) => id));
  const shared = ours.turns.findLast(({ id }) => ids.has(id));
  const since = (own: Own, rest: Own, parted: string): Own => {
    const known = new Set(rest.turns.map(({ id }) => id));
    // The side that was forked from may also have turns from before a /clear.
    const start = parted || (own.turns.find(({ id }) => id === shared?.id)?.timestamp ?? '');
    // Ids alone would not do: the other side may have rewound, or be another agent's.
    const isOwn = ({ id, timestamp }: Turn): boolean =>
      !known.has(id) && !(Date.parse(timestamp) < Date.parse(start));
    return { ...own, turns: own.turns.filter(isOwn) };
  };
  const sides: [Own, Own] = [
    since(ours, theirs, partedAt(tree, one, other)),
    since(theirs, ours, partedAt(tree, other, one)),
  ];
  return { shared, sides };
}

async function allTurns(source: Source): Promise<Own> {
  const { provider, cwd, node } = source;
  const earlier = (node?.earlier_ids ?? []).map((id) => {
    const path = agentOf(provider).historyOf(id, cwd);
    return path ? readConversation({ provider, id, path }, { withoutResults: true }) : undefined;
  });
  const parts = (await Promise.all([...earlier, conversationOf(source)])).flatMap(
    (part) => part ?? [],
  );
  const turns = new Map(parts.flatMap((part) => part.turns).map((turn) => [turn.id, turn]));
  return {
    turns: [...turns.values()],
    skippedLines: parts.reduce((sum, part) => sum + part.skippedLines, 0),
  };
}

/** When the line that leads to `source` left that of `other`. Empty if it never did. */
function partedAt(tree: Tree, { node }: Source, other: Source): string {
  if (!node || !other.node) return '';
  const theirs = lineage(tree, other.node);
  const own = lineage(tree, node).filter((each) => !theirs.includes(each));
  return own.at(-1)?.parent ? own.at(-1)!.created_at : '';
}
