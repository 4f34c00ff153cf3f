import type { Caller } from '../conversation/caller.ts';
import type { Turn } from '../conversation/model.ts';
import type { MergePlan, WorkPart } from '../git/merge.ts';
import { pathTest } from '../git/shadow/trees.ts';
import type { Side } from '../git/sides.ts';
import { spanOf } from '../git/timeline.ts';
import { turnOf } from '../history/log.ts';
import { pathsInProject } from '../history/paths.ts';
import { nameOf, type Source } from '../live/source.ts';
import { timelineFor } from '../resolve/point.ts';
import { ForkmuxError } from '../system/errors.ts';
import { warn } from '../system/output.ts';
import { listOf } from '../system/text.ts';

/** What `merge NAME PATH…` and `--turn` ask for. Undefined for all of a fork. */
export async function partOf(
  { paths = [], turn: number }: { paths?: string[]; turn?: number },
  fork: Source,
  target: Source,
  sides: [Side, Side] | undefined,
  caller: Caller,
): Promise<(WorkPart & { turn?: Turn }) | undefined> {
  if (paths.length === 0 && number === undefined) return undefined;
  const name = nameOf(fork);
  if (!sides) {
    throw new ForkmuxError(
      'no_worktree',
      `"${name}" has no worktree of this repository, so no part of its files can be merged. forkmux merge ${name} brings its conclusions.`,
    );
  }
  const roots = sides.map(({ root }) => root);
  const part = {
    paths: paths.length > 0 ? pathsInProject(paths, roots, [caller.cwd, target.cwd]) : undefined,
  };
  if (number === undefined) return part;

  const files = turnOf(await timelineFor(fork, caller), number);
  const span = spanOf(files);
  if (span && files.after!.root === sides[1].root) {
    if (files.after!.overtaken)
      warn(`Files changed while turn ${number} was being saved, so it may hold later edits.`);
    return { ...part, span, turn: files.turn };
  }
  throw new ForkmuxError(
    'no_checkpoint',
    span
      ? `Turn ${number} is one that "${name}" inherited. forkmux diff ${name} lists its own.`
      : `Turn ${number} of "${name}" has no checkpoint. forkmux log ${name} shows which have, and forkmux merge ${name} PATH takes whole files.`,
  );
}

/** A path that brings nothing is most likely mistyped. */
export function refuseIfIdle(
  { paths = [], turn }: WorkPart & { turn?: Turn },
  plan: MergePlan,
  name: string,
  hasNews: boolean,
): void {
  const taken = [...plan.touched, ...plan.blocked.map(({ path }) => path)];
  const idle = paths.filter((path) => !taken.some(pathTest([path])));
  if (idle.length === 0 && (taken.length > 0 || hasNews)) return;
  const where = [
    idle.length > 0 && `in ${listOf(idle.map((path) => path || '.'))}`,
    turn && `from turn ${turn.number}`,
  ];
  throw new ForkmuxError(
    'nothing_to_merge',
    `Nothing was changed: "${name}" has no unmerged work ${where.filter(Boolean).join(' ')}. forkmux diff ${name} lists what it has.`,
  );
}
