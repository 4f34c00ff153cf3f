import type { Caller } from '../conversation/caller.ts';
import type { Turn } from '../conversation/model.ts';
import { type Checkpoint, readCheckpoints } from '../git/checkpoints.ts';
import { hasCheckpoints, projectAt, whyNoCheckpoints } from '../git/coverage.ts';
import { recordCheckpoint } from '../git/record.ts';
import { readSnapshots, type Snapshot } from '../git/snapshots.ts';
import { endOf, timelineOf, type TurnFiles } from '../git/timeline.ts';
import type { EarlierFiles } from '../git/worktree/create.ts';
import type { LiveTree } from '../live/live-tree.ts';
import { conversationOf, type Source } from '../live/source.ts';
import { ForkmuxError } from '../system/errors.ts';
import { plural } from '../system/text.ts';
import { findSnapshot } from './snapshot.ts';

/** After this, the files of a closed conversation's folder say nothing of its last turn. */
const JUST_ENDED_MS = 60_000;

/** The files at a point of a conversation. */
export interface PointFiles extends EarlierFiles {
  /** For people: "turn 3", "the start", `snapshot "good"`. */
  label: string;
  /** Files changed again before they could be saved. */
  overtaken?: boolean;
}

export const isTurn = (point: string): boolean => /^(-?\d+|\d+~)$/.test(point);

/** A client counts as busy while it runs a slash command of ours. */
export const isInTurn = ({ id, live }: Source, { inHook, conversation }: Caller): boolean =>
  !(inHook && conversation?.id === id) && ['busy', 'waiting'].includes(live?.state ?? '');

/** Its turns with their checkpoints. If the last has ended and has none yet, it gets it now. */
export async function timelineFor(source: Source, caller: Caller): Promise<TurnFiles[]> {
  const conversation = await conversationOf(source);
  if (!conversation) return [];
  const timeline = timelineOf(conversation);
  const last = timeline.at(-1);
  if (!last?.before || last.after || last.conversation !== source.id) return timeline;
  const isOver = source.live
    ? !isInTurn(source, caller)
    : Date.now() - endOf(last.turn) < JUST_ENDED_MS;
  const repository = isOver && hasCheckpoints(source.cwd) && (await projectAt(source.cwd));
  if (!repository) return timeline;
  await recordCheckpoint(source.id, repository, 'start', Date.now());
  return timelineOf(conversation);
}

/** How many turns come before a point: `-1` leaves out the last, and `3~` the third and all after it. */
export function turnsUpTo(point: string, turns: Turn[]): number {
  const number = parseInt(point);
  const count = point.endsWith('~') ? number - 1 : number + (number < 0 ? turns.length : 0);
  if (count >= 0 && count <= turns.length) return Math.abs(count);
  throw new ForkmuxError(
    'unknown_point',
    `There is no turn ${point}: the conversation has ${plural(turns.length, 'turn')}. Give ${turns.length > 0 ? `0 to ${turns.length}` : '0'}, or a snapshot's name.`,
  );
}

/**
 * A turn's number means its end. `0`, `-1` and `3~` mean just before a turn, and so keep what the user
 * edited ahead of its prompt. A turn with no checkpoint may have a snapshot.
 */
export function filesAtTurn(
  source: Source,
  timeline: TurnFiles[],
  point: string,
): PointFiles | undefined {
  const count = turnsUpTo(
    point,
    timeline.map(({ turn }) => turn),
  );
  const [ended, next] = [timeline[count - 1], timeline[count]];
  const checkpoint =
    (Number(point) > 0 ? (ended!.after ?? next?.before) : (next?.before ?? ended?.after)) ??
    (timeline.length === 0 ? readCheckpoints(source.id)[0] : undefined);
  const label =
    count === 0
      ? 'the start'
      : Number(point) > 0
        ? `the end of turn ${count}`
        : `just before turn ${count + 1}`;
  if (checkpoint) return filesOfCheckpoint(checkpoint, label);

  const taken = readSnapshots().filter(({ turn_id, files }) => files && turn_id === ended?.turn.id);
  const snapshot =
    taken.findLast(({ conversation }) => conversation === source.id) ??
    (ended && taken.find(({ cwd }) => cwd === source.cwd));
  return snapshot && filesOfSnapshot(snapshot);
}

export function filesOfCheckpoint(
  { common, tree, notes, root, head, at, overtaken }: Checkpoint,
  label: string,
): PointFiles {
  return {
    common,
    tree,
    notes,
    root,
    head,
    created_at: new Date(at).toISOString(),
    label,
    overtaken,
  };
}

export const filesOfSnapshot = ({ files, created_at, name }: Snapshot): PointFiles | undefined =>
  files && { ...files, created_at, label: `snapshot ${name}` };

export interface FoundPoint {
  /** A turn's number, counted from the start, or a snapshot's name. */
  point: number | string;
  files: PointFiles;
  timeline: TurnFiles[];
}

/** For a command that needs the files of a point. */
export async function findPoint(
  liveTree: LiveTree,
  source: Source,
  point: string,
  from: string | undefined,
  caller: Caller,
): Promise<FoundPoint> {
  const timeline = await timelineFor(source, caller);
  const snapshot = isTurn(point) ? undefined : await findSnapshot(liveTree, point, from, caller);
  const files = snapshot ? filesOfSnapshot(snapshot) : filesAtTurn(source, timeline, point);
  const name =
    snapshot?.name ??
    turnsUpTo(
      point,
      timeline.map(({ turn }) => turn),
    );
  if (files) return { point: name, files, timeline };
  const cause =
    (await whyNoCheckpoints(source.cwd)) ??
    (snapshot
      ? 'It holds the conversation alone.'
      : 'It is too old, or its turn is not over. forkmux log shows which turns have them.');
  throw new ForkmuxError(
    'no_checkpoint',
    `No files were saved at ${snapshot ? 'snapshot' : 'turn'} ${name}. ${cause}`,
  );
}

export const overtakenNote = ({ label, overtaken }: PointFiles): string[] =>
  overtaken
    ? [
        `Files changed while they were being saved (${label}), so some may be from a moment before or after.`,
      ]
    : [];
