import type { Caller } from '../conversation/caller.ts';
import { readSnapshots, type Snapshot } from '../git/snapshots.ts';
import type { LiveTree } from '../live/live-tree.ts';
import { ownSource, type Source } from '../live/source.ts';
import { ForkmuxError } from '../system/errors.ts';
import { shortPath } from '../system/paths.ts';
import { oneLine } from '../system/text.ts';
import { family, type Tree } from '../tree/tree.ts';
import { findSource } from './resolve.ts';

type Owner = Pick<Source, 'id' | 'node'>;

/** The ids of every conversation in its tree, which share their snapshots. */
export function relativesOf(tree: Tree, { id, node }: Owner): Set<string> {
  const nodes = node ? family(tree, node) : [];
  return new Set([id, ...nodes.flatMap((each) => [each.id, ...(each.earlier_ids ?? [])])]);
}

/** Those of the caller's tree, oldest first; all of them where there is no caller. */
export async function snapshotsFor(
  liveTree: LiveTree,
  from: string | undefined,
  caller: Caller,
): Promise<Snapshot[]> {
  const all = readSnapshots();
  // A conversation that has been cleaned away is known only to its snapshots.
  const isGone =
    from && !liveTree.tree.has(from) && all.some(({ conversation }) => conversation === from);
  const owner: Owner | undefined = isGone
    ? { id: from }
    : from === undefined
      ? ownSource(liveTree, caller)
      : await findSource(liveTree, from, caller);
  const relatives = owner && relativesOf(liveTree.tree, owner);
  return relatives ? all.filter(({ conversation }) => relatives.has(conversation)) : all;
}

/** By name or id. A name means the one in the caller's tree, else the only one anywhere. */
export async function findSnapshot(
  liveTree: LiveTree,
  ref: string,
  from: string | undefined,
  caller: Caller,
): Promise<Snapshot> {
  const named = (among: Snapshot[]): Snapshot[] =>
    among.filter(({ id, name }) => name === ref.normalize() || id === ref);
  const near = named(await snapshotsFor(liveTree, from, caller));
  const found = near.length > 0 ? near : named(readSnapshots());
  if (found.length === 1) return found[0]!;
  if (found.length === 0) {
    const isFork = [...liveTree.tree.values()].some(({ name }) => name === ref.normalize());
    throw new ForkmuxError(
      'unknown_snapshot',
      isFork
        ? `"${ref}" is a fork, not a snapshot. forkmux checkout ${ref} goes there, forkmux diff ${ref} shows its work, and forkmux merge ${ref} brings that here.`
        : `No snapshot is named "${oneLine(ref)}". forkmux snapshots --all lists them.`,
    );
  }
  const lines = found
    .slice(-10)
    .map(({ id, created_at, cwd }) => `  ${id}  ${created_at}  ${shortPath(cwd)}`);
  throw new ForkmuxError(
    'ambiguous',
    [`"${ref}" could mean any of these snapshots. Give its id instead.`, ...lines].join('\n'),
  );
}

/** Names such as `snapshot-1` repeat, so only an id reaches beyond the caller's tree. */
export async function findOwnSnapshot(
  liveTree: LiveTree,
  ref: string,
  from: string | undefined,
  caller: Caller,
): Promise<Snapshot> {
  const snapshot = await findSnapshot(liveTree, ref, from, caller);
  const own = await snapshotsFor(liveTree, from, caller);
  if (snapshot.id === ref || own.some(({ id }) => id === snapshot.id)) return snapshot;
  throw new ForkmuxError(
    'unknown_snapshot',
    `This conversation's tree has no snapshot "${snapshot.name}". Another in ${shortPath(snapshot.cwd)} has: if you mean that one, give its id, ${snapshot.id}.`,
  );
}
