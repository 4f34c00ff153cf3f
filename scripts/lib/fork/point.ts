import type { Caller } from '../conversation/caller.ts';
import type { Transcript } from '../conversation/model.ts';
import { historyPath, type Snapshot } from '../git/snapshots.ts';
import type { LiveTree } from '../live/live-tree.ts';
import { holderOf } from '../live/reconcile.ts';
import { historyEnd, type Source, sourceOf } from '../live/source.ts';
import { filesAtTurn, filesOfSnapshot, isTurn, timelineFor, turnsUpTo } from '../resolve/point.ts';
import { findSource } from '../resolve/resolve.ts';
import { findSnapshot } from '../resolve/snapshot.ts';
import { ForkmuxError } from '../system/errors.ts';
import { sizeOf } from '../system/files.ts';
import type { PointPlan } from './plan.ts';
import type { ForkRequest } from './request.ts';

type Origin = Source & { snapshot?: Snapshot };

/** The conversation to fork: for a snapshot, the one that it was taken of. */
export async function sourceFor(
  liveTree: LiveTree,
  { from, at }: ForkRequest,
  caller: Caller,
): Promise<Origin> {
  if (at === undefined || isTurn(at)) return findSource(liveTree, from, caller);
  const snapshot = await findSnapshot(liveTree, at, from, caller);
  const { provider, conversation: id, cwd } = snapshot;
  const node = holderOf(liveTree.tree, id);
  const live = liveTree.running.find((now) => now.id === id);
  const source: Source = node
    ? sourceOf(liveTree, node)
    : { provider, id, cwd, live, pane: live?.pane };
  const transcript =
    source.transcript ??
    (await findSource(liveTree, id, caller).catch(() => undefined))?.transcript;
  return { ...source, transcript: transcript ?? copyIn(snapshot), snapshot };
}

export async function planPoint(
  source: Origin,
  { at }: ForkRequest,
  caller: Caller,
  fromOwnHook = false,
): Promise<PointPlan> {
  const { transcript: history, snapshot } = source;
  if (at === undefined) {
    // A hook holds the client up, so there is nothing to wait for. The fork checks its seed instead.
    const point = fromOwnHook ? undefined : await historyEnd(source);
    return point?.bytes === 0 ? { point } : { history, point };
  }
  if (snapshot) return pointOf(snapshot);

  const timeline = await timelineFor(source, caller);
  const turn = turnsUpTo(
    at,
    timeline.map((each) => each.turn),
  );
  const files = filesAtTurn(source, timeline, at);
  return turn === 0
    ? { turn, files }
    : { history, point: timeline[turn - 1]!.turn.end, turn, files };
}

function pointOf(snapshot: Snapshot): PointPlan {
  const history = copyIn(snapshot);
  const size = history ? sizeOf(history.path) : 0;
  const bytes = snapshot.copy?.parts[0]?.bytes ?? size;
  if (history && (size === 0 || (history.path.endsWith('.jsonl') && size < bytes))) {
    throw new ForkmuxError(
      'snapshot_damaged',
      `The conversation of snapshot "${snapshot.name}" is missing from ${history.path}. Fork from its turn instead: --at ${snapshot.turn}.`,
    );
  }
  const point = history?.path.endsWith('.jsonl') ? { bytes } : undefined;
  return { history, point, turn: snapshot.turn, files: filesOfSnapshot(snapshot) };
}

function copyIn(snapshot: Snapshot): Transcript | undefined {
  const path = historyPath(snapshot);
  return path ? { provider: snapshot.provider, id: snapshot.conversation, path } : undefined;
}
