import type { Caller } from '../conversation/caller.ts';
import type { Turn } from '../conversation/model.ts';
import { type Ledger, type Version, versionOf, worktreeAt } from '../git/ledger.ts';
import type { MergePlan } from '../git/merge.ts';
import { type MergeRecord, readMerges } from '../git/merges.ts';
import { differences, withEdits } from '../git/shadow/edits.ts';
import type { Files } from '../git/shadow/files.ts';
import { type Side, sideAt } from '../git/sides.ts';
import { lackedBy, refuseUnfinished, startOf, type Work, workSince } from '../git/work/work.ts';
import { worktreeGone } from '../history/rewind.ts';
import { type LiveTree, loadLiveTree } from '../live/live-tree.ts';
import { idsOf, nameOf, type Source } from '../live/source.ts';
import { isInTurn } from '../resolve/point.ts';
import { findSource } from '../resolve/resolve.ts';
import { ForkmuxError } from '../system/errors.ts';
import { newId } from '../system/store.ts';
import { listOf } from '../system/text.ts';
import type { Tree } from '../tree/tree.ts';
import { divergence, type Own } from './divergence.ts';
import { homeOf } from './home.ts';

/** A fork and its parent. */
export interface Pair {
  liveTree: LiveTree;
  fork: Source;
  parent: Source;
}

/** By default, the caller's own conversation is the fork. */
export async function pairOf(
  { name, from }: { name?: string; from?: string },
  caller: Caller,
): Promise<Pair> {
  const liveTree = await loadLiveTree();
  const fork = await (name === undefined
    ? findSource(liveTree, from, caller)
    : findSource(liveTree, name, caller, from));
  return { liveTree, fork, parent: homeOf(liveTree, fork) };
}

/** Their folders, if these are two of one repository, both there and neither in the middle of something. */
export async function foldersOf({
  fork,
  parent,
}: Pair): Promise<{ own: Side; other: Side } | undefined> {
  const [own, other] = await Promise.all([sideAt(fork.cwd), sideAt(parent.cwd)]);
  if (!own || own.common !== other?.common || own.root === other.root) return undefined;
  if (own.removed || other.removed) throw worktreeGone(own.removed ? fork : parent);
  await Promise.all([refuseUnfinished(own, nameOf(fork)), refuseUnfinished(other, nameOf(parent))]);
  return { own, other };
}

/** The fork's work that is not on its parent's branch yet. `known` is that since `version`. */
export async function unlandedWork(
  own: Side,
  other: Side,
  ledger: Ledger,
  known: { version: Version | undefined; work: Work },
): Promise<Work> {
  const worktree = worktreeAt(own.root, ledger);
  const landed = versionOf(ledger, worktree?.landed);
  const start = worktree && startOf(ledger, worktree);
  const version = landed && landed.created_at > start!.created_at ? landed : start;
  const work =
    version?.id === known.version?.id
      ? known.work
      : await workSince(version, { ...own, seen: known.work.onDisk }, other, ledger);
  return {
    ...work,
    commits: work.commits.slice(work.commits.findIndex(({ id }) => id === landed?.commit) + 1),
  };
}

/** The paths in which the parent merged that work, up to `merged`, and has since changed or dropped it. */
export const overruledIn = (parent: Side, { base }: Work, merged: Files): Promise<string[]> =>
  lackedBy(parent, { base, files: merged });

/** That work, less what was merged in these paths, which then counts as inherited. */
export async function withoutMerged(work: Work, merged: Files, paths: string[]): Promise<Work> {
  if (paths.length === 0) return work;
  const edits = (await differences(work.base, merged)).filter(({ path }) => paths.includes(path));
  return { ...work, base: await withEdits(work.base, edits, merged) };
}

/** The turns of `source` that the model of `target` has not been told of. */
export async function newsFor(
  tree: Tree,
  source: Source,
  target: Source,
): Promise<Own & { all: Turn[] }> {
  const [own] = (await divergence(tree, source, target)).sides;
  const told = new Set(
    readMerges().flatMap(({ into, turns }) => (idsOf(target).includes(into) ? turns : [])),
  );
  return { ...own, all: own.turns, turns: own.turns.filter((turn) => !told.has(keyOf(turn))) };
}

/** A turn that has gone on since it was merged is news again. */
const keyOf = ({ id, entries }: Turn): string => `${id}:${entries.length}`;

/** Text that goes to another vendor has its secrets masked, as in any hand-over between agents. */
export async function forModel(text: string, source: Source, target: Source): Promise<string> {
  return source.provider === target.provider ? text : masked(text);
}

export async function masked(text: string): Promise<string> {
  const { maskSecrets } = await import('../conversation/secrets.ts');
  return (await maskSecrets(text)).text;
}

export function refuseMarkers(marked: string[], name: string): void {
  if (marked.length === 0) return;
  throw new ForkmuxError(
    'conflict',
    `Nothing was changed: "${name}" still has conflict markers in ${listOf(marked)}. Resolve them there first.`,
  );
}

/** What a merge or a landing does not bring. */
export function notesOnWork(fork: Source, plan: MergePlan | undefined, caller: Caller): string[] {
  const name = nameOf(fork);
  const { dropped = [], stashed = [] } = plan?.work ?? {};
  const own = stashed.filter((path) => !dropped.some((edit) => edit.path === path));
  return [
    isInTurn(fork, caller) && `${name} is still at work. Run this again later for the rest.`,
    plan?.leftOut.length &&
      `Not merged, as git cannot carry them (submodules, nested repositories, unreadable files): ${listOf(plan.leftOut)}`,
    dropped.length > 0 &&
      `Your uncommitted work stays, though ${name} put it aside or threw it away (forkmux merge ${name} PATH takes that too): ${listOf(dropped.map(({ path }) => path))}`,
    own.length > 0 && `What it has stashed is not merged: ${listOf([...new Set(own)])}`,
  ].filter((note) => typeof note === 'string');
}

export const recordOf = (source: Source, target: Source, turns: Turn[]): MergeRecord => ({
  ...{ id: newId(), created_at: new Date().toISOString(), name: nameOf(source) },
  ...{ from: source.id, into: target.id, cwd: target.cwd, turns: turns.map(keyOf) },
});
