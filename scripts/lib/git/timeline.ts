/**
 * Which checkpoints belong to which turn. A checkpoint knows only when its event happened, since a
 * client writes its transcript later than it fires its hooks. They are paired when they are read.
 */
import type { Conversation, Turn } from '../conversation/model.ts';
import { readTree } from '../tree/file.ts';
import { lineage, type Tree } from '../tree/tree.ts';
import type { Span } from './changes.ts';
import { type Checkpoint, readCheckpoints } from './checkpoints.ts';
import { CLOCK_MS } from './disk.ts';

/** How far a hook's start may be from the time that the transcript gives for the same event. */
const HOOK_LAG_MS = 3000;

type Timed = Pick<Turn, 'timestamp' | 'endedAt'>;

export interface TurnFiles<T = Turn> {
  turn: T;
  /** The conversation that ran it. A fork inherited the turns that name another. */
  conversation: string;
  /** The files as its prompt was sent. */
  before?: Checkpoint;
  /** The files as it ended. */
  after?: Checkpoint;
}

type Spoken = Pick<Conversation, 'id'> & { forkedFrom?: string };

/** Every turn, with what checkpoints it has. */
export function timelineOf<T extends Timed>(
  conversation: Spoken & { turns: T[] },
  tree: Tree = readTree().tree,
): TurnFiles<T>[] {
  const runners = runnersOf(conversation, tree);
  return conversation.turns.map((turn, at, turns) => {
    const began = Date.parse(turn.timestamp);
    const { id, checkpoints } = runners.find(({ since }) => !(began < since))!;
    return { turn, conversation: id, ...pair(checkpoints(), turn, turns[at - 1], turns[at + 1]) };
  });
}

/** What a turn changed lies between these. */
export const spanOf = ({ before, after }: TurnFiles): Span | undefined =>
  before && after && before.root === after.root ? [before, after] : undefined;

/** The conversation and those that it was forked from, nearest first, each with when it took over. */
function runnersOf(
  { id, forkedFrom }: Spoken,
  tree: Tree,
): { id: string; since: number; checkpoints(): Checkpoint[] }[] {
  const node =
    tree.get(id) ?? [...tree.values()].find(({ earlier_ids }) => earlier_ids?.includes(id));
  const born = forkedFrom ? (readCheckpoints(id)[0]?.at ?? Infinity) - HOOK_LAG_MS : 0;
  const line = node
    ? lineage(tree, node).map((each) => ({
        ids: [each === node ? id : each.id, each.id, ...(each.earlier_ids ?? [])],
        since: Date.parse(each.created_at),
      }))
    : [id, ...(forkedFrom ? [forkedFrom] : [])].map((each) => ({ ids: [each], since: born }));
  return line.map(({ ids, since }, at) => {
    let read: Checkpoint[] | undefined;
    return {
      id: ids[0]!,
      since: at === line.length - 1 ? -Infinity : since,
      checkpoints: () =>
        (read ??= [...new Set(ids)].flatMap(readCheckpoints).sort((a, b) => a.at - b.at)),
    };
  });
}

function pair(
  checkpoints: Checkpoint[],
  turn: Timed,
  previous: Timed | undefined,
  next: Timed | undefined,
): Pick<TurnFiles, 'before' | 'after'> {
  const [began, ended] = [Date.parse(turn.timestamp), endOf(turn)];
  const distance = ({ at }: Checkpoint, time = began): number => Math.abs(at - time);
  const isNearest = (checkpoint: Checkpoint): boolean =>
    [previous, next].every(
      (other) =>
        !other || distance(checkpoint) <= distance(checkpoint, Date.parse(other.timestamp)),
    );
  const [prompted] = checkpoints
    .filter((each) => each.event === 'prompt' && distance(each) < HOOK_LAG_MS && isNearest(each))
    .sort((a, b) => distance(a) - distance(b));
  const before =
    prompted ??
    checkpoints.findLast(({ at }) => at <= began && !(previous && at < endOf(previous) - CLOCK_MS));

  const first = checkpoints.find(
    (each) => each !== prompted && each.event !== 'write' && each.at >= ended - CLOCK_MS,
  );
  const isOnTime = first?.event === 'stop' && distance(first, ended) < HOOK_LAG_MS;
  const isBeforeNextEnd = first && !(next && first.at > endOf(next));
  // With nothing from before the turn, an early checkpoint may have been dropped, or never made.
  if (!first || !(before ? isOnTime || isBeforeNextEnd : isOnTime && isBeforeNextEnd))
    return { before };
  // One that came later, as after an interruption, is right if nothing changed in between.
  const limit = isOnTime
    ? Math.min(first.at, next ? Date.parse(next.timestamp) : Infinity)
    : ended + CLOCK_MS;
  const overtaken = first.overtaken || first.changed_at > limit || undefined;
  return { before, after: { ...first, overtaken } };
}

export const endOf = ({ endedAt, timestamp }: Timed): number => Date.parse(endedAt || timestamp);
