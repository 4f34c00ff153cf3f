import type { Caller } from '../conversation/caller.ts';
import { conclusionOf, type Turn } from '../conversation/model.ts';
import { type Changes, changesBetween, changesOver, patchBetween } from '../git/changes.ts';
import { sideAt } from '../git/sides.ts';
import { ledgerFor } from '../git/work/landings.ts';
import { refuseUnfinished, sharedWith, workSince } from '../git/work/work.ts';
import { wayBackTo } from '../git/write/plan.ts';
import { folderOf, refuseOtherRepository } from '../history/rewind.ts';
import { type LiveTree, loadLiveTree } from '../live/live-tree.ts';
import { nameOf, type Source } from '../live/source.ts';
import { findPoint, overtakenNote } from '../resolve/point.ts';
import { findSource, optionalSource } from '../resolve/resolve.ts';
import { ForkmuxError, UsageError } from '../system/errors.ts';
import { warn } from '../system/output.ts';
import { lineage } from '../tree/tree.ts';
import { divergence, type Own } from './divergence.ts';
import { homeOf } from './home.ts';

export interface DiffRequest {
  /** By default, the caller's own. */
  name?: string;
  /** Without it, `name` is compared with the caller's conversation, or else with its own parent. */
  other?: string;
  from?: string;
  /** Compare `name` with itself at this turn or snapshot. */
  at?: string;
  patch?: boolean;
}

export interface TurnView {
  turn: number;
  prompt: string;
  reply: string;
}

export interface DiffSide {
  name: string;
  id: string;
  cwd: string;
  /** Those since the shared point. */
  turns: TurnView[];
  skipped_lines: number;
  /** Its own, from the files that the two last shared. */
  changes?: Changes;
}

export interface Difference {
  /** The last turn that both have. */
  shared: TurnView | null;
  a: DiffSide;
  b: DiffSide;
  /**
   * What `b` has changed. For two forks that were both named, it is the way from the files of `a` to
   * those of `b`. Null where they are not of one repository.
   */
  changes: Changes | null;
  same_folder: boolean;
  /** `changes` and `patch` lead from one to the other. */
  direct?: boolean;
  patch?: string;
}

export async function diff(request: DiffRequest, caller: Caller): Promise<Difference> {
  const { name, other, from, at, patch } = request;
  if (at !== undefined && other !== undefined)
    throw new UsageError('--at compares one conversation with its own past. Give one name.');
  const liveTree = await loadLiveTree();
  const here = await optionalSource(liveTree, from, caller);
  const named =
    name === undefined
      ? await findSource(liveTree, from, caller)
      : await findSource(liveTree, name, caller, from);
  if (at !== undefined) return diffAt(liveTree, named, request, caller);
  const [a, b] =
    other === undefined
      ? [here && here.id !== named.id ? here : homeOf(liveTree, named), named]
      : [named, await findSource(liveTree, other, caller, from)];
  if (a.id === b.id) {
    throw new ForkmuxError(
      'same_conversation',
      `"${name}" and "${other}" are one conversation. Name two.`,
    );
  }
  const isAbove = ({ node }: Source, below: Source): boolean =>
    Boolean(below.node && lineage(liveTree.tree, below.node).includes(node!));
  const direct = other !== undefined && !isAbove(a, b) && !isAbove(b, a);
  const [{ shared, sides }, { own, ...code }] = await Promise.all([
    divergence(liveTree.tree, a, b),
    codeOf(a, b, direct, patch),
  ]);
  return {
    shared: shared ? viewOf(shared) : null,
    a: { ...viewOfSide(a, sides[0]), changes: own?.[0] },
    b: { ...viewOfSide(b, sides[1]), changes: own?.[1] },
    ...code,
  };
}

async function codeOf(
  a: Source,
  b: Source,
  direct: boolean,
  patch = false,
): Promise<Pick<Difference, 'changes' | 'same_folder' | 'direct' | 'patch'> & { own?: Changes[] }> {
  const ledger = await ledgerFor(a.cwd).then(() => ledgerFor(b.cwd));
  const [one, other] = await Promise.all([sideAt(a.cwd, ledger), sideAt(b.cwd, ledger)]);
  if (!one || one.common !== other?.common || one.root === other.root) {
    return {
      changes: null,
      same_folder: a.cwd === b.cwd || (one !== undefined && one.root === other?.root),
    };
  }
  await Promise.all([
    refuseUnfinished(other, nameOf(b)),
    direct && refuseUnfinished(one, nameOf(a)),
  ]);
  const version = sharedWith(ledger, one, other) ?? sharedWith(ledger, other, one);
  const [ours, theirs] = await Promise.all([
    workSince(version, one, other, ledger),
    workSince(version, other, one, ledger),
  ]);
  const span = [direct ? ours.files : theirs.base, theirs.files] as const;
  const [changes, ...own] = await changesOver([
    span,
    [ours.base, ours.files],
    [theirs.base, theirs.files],
  ]);
  return {
    changes: changes!,
    same_folder: false,
    direct,
    own,
    patch: patch ? await patchBetween(...span) : undefined,
  };
}

/** The way from the files at a point to those now, and the turns in between. */
async function diffAt(
  liveTree: LiveTree,
  source: Source,
  request: DiffRequest,
  caller: Caller,
): Promise<Difference> {
  const repository = await folderOf(source);
  const { point, files, timeline } = await findPoint(
    liveTree,
    source,
    request.at!,
    request.from,
    caller,
  );
  refuseOtherRepository(files, repository);
  overtakenNote(files).forEach((note) => warn(note));
  const { now, then } = await wayBackTo(repository, files);
  const turns = timeline.map(({ turn }) => turn);
  const isLater = (turn: Turn): boolean =>
    typeof point === 'number' ? turn.number > point : turn.timestamp > files.created_at;
  const shared = turns.findLast((turn) => !isLater(turn));
  return {
    shared: shared ? viewOf(shared) : null,
    a: { ...viewOfSide(source, { turns: [], skippedLines: 0 }), name: files.label },
    b: viewOfSide(source, { turns: turns.filter(isLater), skippedLines: 0 }),
    changes: await changesBetween(then, now, true),
    same_folder: true,
    patch: request.patch ? await patchBetween(then, now, true) : undefined,
  };
}

const viewOf = (turn: Turn): TurnView => ({
  turn: turn.number,
  prompt: turn.prompt,
  reply: conclusionOf(turn),
});

function viewOfSide(source: Source, { turns, skippedLines }: Own): DiffSide {
  const { id, cwd } = source;
  return { name: nameOf(source), id, cwd, turns: turns.map(viewOf), skipped_lines: skippedLines };
}
