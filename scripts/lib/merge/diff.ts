import type { Caller } from '../conversation/caller.ts';
import { conclusionOf, type Turn } from '../conversation/model.ts';
import { type Changes, changesBetween, patchBetween } from '../git/changes.ts';
import { readLedger } from '../git/ledger.ts';
import { filesOf, sideAt } from '../git/sides.ts';
import { wayBackTo } from '../git/write/plan.ts';
import { folderOf, refuseOtherRepository } from '../history/rewind.ts';
import { type LiveTree, loadLiveTree } from '../live/live-tree.ts';
import { nameOf, parentSource, type Source } from '../live/source.ts';
import { findPoint, overtakenNote } from '../resolve/point.ts';
import { findSource, optionalSource } from '../resolve/resolve.ts';
import { ForkmuxError, UsageError } from '../system/errors.ts';
import { warn } from '../system/output.ts';
import { divergence, type Own } from './divergence.ts';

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
}

export interface Difference {
  /** The last turn that both have. */
  shared: TurnView | null;
  a: DiffSide;
  b: DiffSide;
  /** From the files of `a` to those of `b`. Null where they are not of one repository. */
  changes: Changes | null;
  same_folder: boolean;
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
      ? [here && here.id !== named.id ? here : parentSource(liveTree, named), named]
      : [named, await findSource(liveTree, other, caller, from)];
  if (a.id === b.id) {
    throw new ForkmuxError(
      'same_conversation',
      `"${name}" and "${other}" are one conversation. Name two.`,
    );
  }
  const [{ shared, sides }, code] = await Promise.all([
    divergence(liveTree.tree, a, b),
    codeOf(a, b, patch),
  ]);
  return {
    shared: shared ? viewOf(shared) : null,
    a: viewOfSide(a, sides[0]),
    b: viewOfSide(b, sides[1]),
    ...code,
  };
}

async function codeOf(
  a: Source,
  b: Source,
  patch = false,
): Promise<Pick<Difference, 'changes' | 'same_folder' | 'patch'>> {
  const ledger = readLedger();
  const [one, other] = await Promise.all([sideAt(a.cwd, ledger), sideAt(b.cwd, ledger)]);
  if (!one || one.common !== other?.common || one.root === other.root) {
    return {
      changes: null,
      same_folder: a.cwd === b.cwd || (one !== undefined && one.root === other?.root),
    };
  }
  const before = await filesOf(one);
  const after = await filesOf(other);
  return {
    changes: await changesBetween(before, after),
    same_folder: false,
    patch: patch ? await patchBetween(before, after) : undefined,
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
