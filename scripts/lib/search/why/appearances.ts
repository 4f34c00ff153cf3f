/** Finds a line among the checkpoints, which saw what no transcript holds: what a program wrote. */
import { diffsOver, type FileDiff, SECOND } from '../../git/blame.ts';
import { changesBetween } from '../../git/changes.ts';
import { worktreeAt } from '../../git/ledger.ts';
import { hasObject } from '../../git/repository.ts';
import { bestEffort } from '../../system/errors.ts';
import type { Index } from '../store/database.ts';
import { type Cause, causeOf, type Witnessed } from './cause.ts';
import { countIn, fitOf, type Text } from './match.ts';
import type { Records } from './records.ts';
import { checkpointsOf, mayChange, type Step, stepsOf } from './steps.ts';
import type { Target } from './target.ts';
import { writtenBy } from './text.ts';
import { type Change, type Version, versionOf } from './version.ts';

export interface Appearances {
  /** The command during which a line of a change appeared, if that is beyond doubt. */
  runThatAdded(change: Change, number: number): Promise<Witnessed | undefined>;
}

/** What one step did to one file. Each part is worked out when it is first needed. */
interface Appearance {
  step: Step;
  diff: FileDiff;
  version?: Version;
  text?: Text;
  cause?: Promise<Cause>;
}

/** Undefined where no checkpoint is old enough to have seen one of the changes. */
export async function appearancesOf(
  index: Index,
  records: Records,
  { root, checkout }: Target,
  changes: Change[],
): Promise<Appearances | undefined> {
  if (!checkout) return undefined;
  const until = changes.reduce((latest, change) => Math.max(latest, deadlineOf(change)), 0);
  const checkpoints = checkpointsOf(index, checkout, until);
  const paths = new Set(changes.flatMap((change) => change.paths));
  const steps = stepsOf(checkpoints).filter((step) => step[0].at < until && mayChange(step, paths));
  if (steps.length === 0) return undefined;
  const diffs = await diffsOver(steps, [...paths]);
  const newestFirst = steps
    .toReversed()
    .flatMap((step) => diffs.get(step)!.map((diff): Appearance => ({ step, diff })));

  async function findCause({ step, diff }: Appearance): Promise<Cause> {
    const cause = causeOf({ index, records, checkpoints }, step, diff.path);
    if (typeof cause === 'string') return cause;
    const { common, head } = step[0];
    if (common !== checkout!.common && !(head && (await hasObject(root, head)))) return 'unknown';
    return (await isOldFile(step, diff)) ? 'copied' : cause;
  }

  async function runThatAdded(change: Change, number: number): Promise<Witnessed | undefined> {
    const byFolder = new Map<string, Exclude<Cause, 'copied'>>();
    let wasCopied = false;
    for (const each of newestFirst) {
      const [from] = each.step;
      if (byFolder.has(from.root) || !hasAdded(each, change, number)) continue;
      const cause = await (each.cause ??= findCause(each));
      if (cause !== 'copied') byFolder.set(from.root, cause);
      else if (from.root === root) wasCopied = true;
      wasCopied ||= from.common !== checkout!.common;
    }
    // Another folder's line is this one only if it had a way here, and no third folder made it too.
    const hasWayHere = wasCopied || change.commit !== undefined || isOurWorktree(root);
    const [only] = hasWayHere && byFolder.size === 1 ? byFolder.values() : [];
    const cause = byFolder.get(root) ?? only;
    return cause === 'unknown' ? undefined : cause;
  }
  return { runThatAdded };
}

/** What a turn pulled in was authored before it, whenever it was committed. */
const deadlineOf = ({ commit }: Change): number => (commit ? commit.authoredAt + SECOND : Infinity);

function hasAdded(appearance: Appearance, change: Change, number: number): boolean {
  const { step, diff } = appearance;
  if (!change.paths.includes(diff.path) || step[0].at >= deadlineOf(change)) return false;
  const line = change.version.lines[number - 1]!;
  const { text, before } = (appearance.version ??= versionOf(diff));
  // A line that was only moved, indented or wrapped anew is there as often as before.
  if (countIn(text, line.text) <= countIn(before, line.text)) return false;
  const fit = fitOf((appearance.text ??= textOf(diff)), change.version, line);
  return fit?.isUnique === true && fit.span > 3;
}

function textOf({ lines }: FileDiff): Text {
  const { text, lengths } = writtenBy([lines]);
  return { text, lengths: JSON.stringify(lengths), removed: '[]' };
}

/** A file seems all new too where it was renamed, or was ignored or too large until then. */
async function isOldFile([from, to]: Step, { path, lines }: FileDiff): Promise<boolean> {
  if (!lines.every((line) => line.startsWith('+'))) return false;
  const { paths } = await changesBetween(from, to, true).catch(() => ({ paths: [] }));
  return !paths.some((change) => change.path === path && change.status !== 'renamed');
}

/** It began with the files of the folder that it was forked from. */
const isOurWorktree = (root: string): boolean => bestEffort(() => worktreeAt(root)) !== undefined;
