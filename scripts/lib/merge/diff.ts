import type { Caller } from '../conversation/caller.ts';
import { conclusionOf, type Turn } from '../conversation/model.ts';
import { type Changes, changesBetween, patchBetween } from '../git/changes.ts';
import { readLedger } from '../git/ledger.ts';
import { filesOf, gitFolder, sideAt } from '../git/versions.ts';
import { loadLiveTree } from '../live/live-tree.ts';
import { nameOf, parentSource, type Source } from '../live/source.ts';
import { findSource, optionalSource } from '../resolve/resolve.ts';
import { ForkmuxError } from '../system/errors.ts';
import { divergence, type Own } from './divergence.ts';

export interface DiffRequest {
  /** By default, the caller's own. */
  name?: string;
  /** Without it, `name` is compared with the caller's conversation, or else with its own parent. */
  other?: string;
  from?: string;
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

export async function diff(
  { name, other, from, patch }: DiffRequest,
  caller: Caller,
): Promise<Difference> {
  const liveTree = await loadLiveTree();
  const here = await optionalSource(liveTree, from, caller);
  const named =
    name === undefined
      ? await findSource(liveTree, from, caller)
      : await findSource(liveTree, name, caller, from);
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
    a: sideOf(a, sides[0]),
    b: sideOf(b, sides[1]),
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
  const [before, after] = await Promise.all([filesOf(ledger, one), filesOf(ledger, other)]);
  const range = [gitFolder(one), before.tree, after.tree] as const;
  return {
    changes: await changesBetween(...range),
    same_folder: false,
    patch: patch ? await patchBetween(...range) : undefined,
  };
}

const viewOf = (turn: Turn): TurnView => ({
  turn: turn.number,
  prompt: turn.prompt,
  reply: conclusionOf(turn),
});

function sideOf(source: Source, { turns, skippedLines }: Own): DiffSide {
  const { id, cwd } = source;
  return { name: nameOf(source), id, cwd, turns: turns.map(viewOf), skipped_lines: skippedLines };
}
