import type { Caller } from '../conversation/caller.ts';
import type { Transcript } from '../conversation/model.ts';
import { historyPath, readSnapshots, type Snapshot } from '../git/snapshots.ts';
import type { LiveTree } from '../live/live-tree.ts';
import { holderOf } from '../live/reconcile.ts';
import { conversationOf, historyEnd, type Source, sourceOf } from '../live/source.ts';
import { findSource } from '../resolve/resolve.ts';
import { findSnapshot } from '../resolve/snapshot.ts';
import { ForkmuxError } from '../system/errors.ts';
import { sizeOf } from '../system/files.ts';
import { plural } from '../system/text.ts';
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
  fromOwnHook = false,
): Promise<PointPlan> {
  const { transcript: history, snapshot } = source;
  if (at === undefined) {
    // A hook holds the client up, so there is nothing to wait for. The fork checks its seed instead.
    const point = fromOwnHook ? undefined : await historyEnd(source);
    return point?.bytes === 0 ? { point } : { history, point };
  }
  if (snapshot) return pointOf(snapshot);

  const turns = (await conversationOf(source))?.turns ?? [];
  // -1 leaves out the last turn.
  const turn = turns[Number(at) - 1 + (at.startsWith('-') ? turns.length : 0)];
  if (!turn) {
    const cure =
      turns.length > 0 ? `Give 1 to ${turns.length}, or a snapshot's name.` : 'Leave out --at.';
    throw new ForkmuxError(
      'unknown_point',
      `There is no turn ${at}: the conversation has ${plural(turns.length, 'turn')}. ${cure}`,
    );
  }
  const taken = readSnapshots().filter(({ turn_id, files }) => files && turn_id === turn.id);
  const snapshotThen =
    taken.findLast(({ conversation }) => conversation === source.id) ??
    taken.find(({ cwd }) => cwd === source.cwd);
  return { history, point: turn.end, turn: turn.number, snapshot: snapshotThen };
}

const isTurn = (at: string): boolean => /^-?\d+$/.test(at);

function pointOf(snapshot: Snapshot): PointPlan {
  const history = copyIn(snapshot);
  const bytes = history ? sizeOf(history.path) : 0;
  if (history && bytes === 0) {
    throw new ForkmuxError(
      'snapshot_damaged',
      `The conversation of snapshot "${snapshot.name}" is missing from ${history.path}. Fork from its turn instead: --at ${snapshot.turn}.`,
    );
  }
  const point = history?.path.endsWith('.jsonl') ? { bytes } : undefined;
  return { history, point, turn: snapshot.turn, snapshot };
}

function copyIn(snapshot: Snapshot): Transcript | undefined {
  const path = historyPath(snapshot);
  return path ? { provider: snapshot.provider, id: snapshot.conversation, path } : undefined;
}
