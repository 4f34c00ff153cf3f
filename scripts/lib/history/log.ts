import type { Caller } from '../conversation/caller.ts';
import { type Changes, changesOver, patchBetween } from '../git/changes.ts';
import { whyNoCheckpoints } from '../git/coverage.ts';
import { leftOutOf } from '../git/shadow/files.ts';
import { readSnapshots } from '../git/snapshots.ts';
import { spanOf, type TurnFiles } from '../git/timeline.ts';
import { loadLiveTree } from '../live/live-tree.ts';
import { timelineFor } from '../resolve/point.ts';
import { findSource } from '../resolve/resolve.ts';
import { ForkmuxError } from '../system/errors.ts';
import { plural } from '../system/text.ts';

export interface LogRequest {
  /** By default, the caller's conversation. */
  name?: string;
  from?: string;
  /** Only this turn. */
  turn?: number;
  patch?: boolean;
}

export interface LoggedTurn {
  turn: number;
  prompt: string;
  /** When its prompt was sent: ISO 8601. */
  at: string;
  /** Null with no checkpoint. */
  changes: Changes | null;
  /** Files changed again before a checkpoint was saved, so `changes` may hold later edits, or lack its first. */
  overtaken: boolean;
  /** The next prompt was a correction. */
  corrected: boolean;
  /** Large and unreadable files and nested repositories, which its checkpoint lacks. */
  left_out: string[];
  patch?: string;
}

export async function log(
  { name, from, turn, patch }: LogRequest,
  caller: Caller,
): Promise<{ turns: LoggedTurn[]; uncovered?: string }> {
  const liveTree = await loadLiveTree();
  const source = await (name === undefined
    ? findSource(liveTree, from, caller)
    : findSource(liveTree, name, caller, from));
  const timeline = await timelineFor(source, caller);
  const [turns, uncovered] = await Promise.all([
    loggedTurns(turn === undefined ? timeline : [turnOf(timeline, turn)], patch),
    whyNoCheckpoints(source.cwd),
  ]);
  return { turns, uncovered };
}

export function turnOf(timeline: TurnFiles[], number: number): TurnFiles {
  if (timeline[number - 1]) return timeline[number - 1]!;
  throw new ForkmuxError(
    'unknown_point',
    `There is no turn ${number}: the conversation has ${plural(timeline.length, 'turn')}. forkmux log lists them.`,
  );
}

export async function loggedTurns(timeline: TurnFiles[], patch = false): Promise<LoggedTurn[]> {
  const spans = timeline.map(spanOf);
  const changes = await changesOver(
    spans.filter((span) => span !== undefined),
    true,
  );
  const corrected = new Set(
    readSnapshots().flatMap(({ name, turn_id }) =>
      name.startsWith('auto-before-correction-') ? turn_id : [],
    ),
  );
  const logged: LoggedTurn[] = [];
  for (const [at, { turn, before, after }] of timeline.entries()) {
    const span = spans[at];
    logged.push({
      turn: turn.number,
      prompt: turn.prompt,
      at: turn.timestamp,
      changes: span ? changes.shift()! : null,
      overtaken: Boolean(after?.overtaken || (before && before.changed_at > before.at)),
      corrected: corrected.has(turn.id),
      left_out: after ? leftOutOf(after).slice(0, 20) : [],
      patch: patch && span ? await patchBetween(...span, true) : undefined,
    });
  }
  return logged;
}
