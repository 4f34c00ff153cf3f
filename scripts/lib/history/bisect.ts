import { join, relative } from 'node:path';
import type { Caller } from '../conversation/caller.ts';
import { environmentFor } from '../fork/inherit.ts';
import { equipment } from '../fork/worktree.ts';
import type { Changes } from '../git/changes.ts';
import type { Checkpoint } from '../git/checkpoints.ts';
import { whyNoCheckpoints } from '../git/coverage.ts';
import { statOf } from '../git/disk.ts';
import type { Repository } from '../git/repository.ts';
import { captureFiles } from '../git/shadow/capture.ts';
import { type Files, isSame, unseenFor } from '../git/shadow/files.ts';
import type { TurnFiles } from '../git/timeline.ts';
import { environmentIn } from '../git/worktree/paths.ts';
import { type Scratch, withScratchWorktree } from '../git/worktree/scratch.ts';
import { loadLiveTree } from '../live/live-tree.ts';
import type { Source } from '../live/source.ts';
import { filesOfCheckpoint, timelineFor } from '../resolve/point.ts';
import { findSource } from '../resolve/resolve.ts';
import { ForkmuxError } from '../system/errors.ts';
import { makeFolder, realPath } from '../system/files.ts';
import { listOf } from '../system/text.ts';
import { checkCommand, type CheckRun, runCommand } from './check.ts';
import { type LoggedTurn, loggedTurns } from './log.ts';
import { folderOf } from './rewind.ts';

export interface BisectRequest {
  check: string;
  from?: string;
  /** In seconds, for each run. One that takes longer has failed. */
  timeout?: number;
}

export interface Bisected {
  /** `between_turns`: edits that were made outside any turn with a checkpoint broke it. */
  outcome: 'found' | 'passes' | 'failed_from_start' | 'between_turns';
  /** These three are null unless a turn was found. */
  turn: number | null;
  prompt: string | null;
  changes: Changes | null;
  runs: number;
  /** The latest point at which the check passed, for `rewind` and `--at`. */
  last_good: string | null;
  patch?: string;
  /** The end of what the first failing run printed. */
  output: string;
  notes: string[];
}

export interface BisectPlan {
  request: BisectRequest;
  source: Source;
  repository: Repository;
  timeline: TurnFiles[];
}

/** The files at one moment, and the turn that ended then, if one did. */
interface Step {
  files: Checkpoint;
  ended?: TurnFiles;
  /** The turn whose prompt followed. */
  next?: TurnFiles;
}

export async function planBisect(request: BisectRequest, caller: Caller): Promise<BisectPlan> {
  checkCommand(request.check);
  const source = await findSource(await loadLiveTree(), request.from, caller);
  const repository = await folderOf(source);
  const timeline = await timelineFor(source, caller);
  if (stepsOf(timeline, repository).length > 0) return { request, source, repository, timeline };
  const cause = (await whyNoCheckpoints(source.cwd)) ?? 'Try again after a turn has ended.';
  throw new ForkmuxError(
    'no_checkpoint',
    `No turn of this conversation has a checkpoint. ${cause}`,
  );
}

/** Finds the first turn after which the check fails. The user's folder is not touched. */
export async function bisect(
  { request, source, repository, timeline }: BisectPlan,
  { onRun, signal }: { onRun?(label: string, run: CheckRun): void; signal?: AbortSignal } = {},
): Promise<Bisected> {
  const { root, head } = repository;
  const { changedAt, ...now } = await captureFiles(repository);
  const present: Step = {
    files: { ...now, root, head, event: 'start', at: Date.now(), changed_at: changedAt },
  };
  const all = [...stepsOf(timeline, repository), present];
  // The first of several moments with the same files is the one that made them so.
  const steps = all.filter(({ files }, at) => at === 0 || !isSame(all[at - 1]!.files, files));

  return withScratchWorktree(repository, { name: 'bisect', ...equipment() }, async (scratch) => {
    const runs = new Map<Step, CheckRun>();
    const passes = async (step: Step): Promise<boolean> => {
      if (step !== steps.at(-1)) await scratch.show(filesOfCheckpoint(step.files, ''));
      const cwd = makeFolder(join(scratch.root, relative(root, realPath(source.cwd))));
      const env = {
        ...environmentIn(cwd, environmentFor(source.live?.pid)),
        FORKMUX_ID: source.id,
      };
      signal?.throwIfAborted();
      const run = await runCommand(request.check, { cwd, env, seconds: request.timeout, signal });
      signal?.throwIfAborted();
      onRun?.(labelOf(step), run);
      return runs.set(step, run).get(step)!.passed;
    };

    const none = {
      turn: null,
      prompt: null,
      changes: null,
      last_good: null,
      output: '',
      notes: [],
    };
    if (await passes(steps.at(-1)!)) return { outcome: 'passes', ...none, runs: 1 };
    // The start is not tried unless the search ends there.
    let [good, bad] = [-1, steps.length - 1];
    while (bad - good > 1) {
      const middle = (good + bad) >> 1;
      if (await passes(steps[middle]!)) good = middle;
      else bad = middle;
    }
    const found = { ...none, runs: runs.size, output: runs.get(steps[bad]!)!.output };
    if (good < 0)
      return { outcome: 'failed_from_start', ...found, notes: lacking(now, scratch, steps[0]!) };
    return verdictOn(steps[bad]!, all[all.indexOf(steps[bad]!) - 1]!, timeline, found);
  });
}

const stepsOf = (timeline: TurnFiles[], { common }: Repository): Step[] =>
  timeline
    .flatMap((turn) => [
      ...(turn.before ? [{ files: turn.before, next: turn }] : []),
      ...(turn.after ? [{ files: turn.after, ended: turn }] : []),
    ])
    .filter(({ files }) => files.common === common);

const labelOf = ({ ended, next }: Step): string =>
  ended ? `After turn ${ended.turn.number}` : next ? `Before turn ${next.turn.number}` : 'Now';

async function verdictOn(
  bad: Step,
  good: Step,
  timeline: TurnFiles[],
  found: Omit<Bisected, 'outcome'>,
): Promise<Bisected> {
  const number = good.ended?.turn.number ?? good.next!.turn.number - 1;
  const end = timeline[number - 1]?.after;
  // The end of a turn lacks what the user edited ahead of the next prompt.
  const last_good = end && !isSame(end, good.files) ? `${number + 1}~` : String(number);
  if (!bad.ended || bad.ended !== good.next) {
    const until = labelOf(bad).toLowerCase();
    const note = `It passes ${labelOf(good).toLowerCase()} and fails ${until}.`;
    return { ...found, outcome: 'between_turns', last_good, notes: [note] };
  }
  const [{ turn, prompt, changes, patch, overtaken }] = (await loggedTurns([bad.ended], true)) as [
    LoggedTurn,
  ];
  const notes = overtaken
    ? [`Files changed while turn ${turn} was being saved, so a later edit may be the cause.`]
    : [];
  return { ...found, outcome: 'found', turn, prompt, changes, patch, last_good, notes };
}

/** A check that can never pass has often missed something that git ignores. */
function lacking(now: Files, scratch: Scratch, first: Step): string[] {
  const missing = unseenFor(now, 'ignored').filter((path) => !statOf(scratch.root, path));
  return [
    first.next?.turn.number !== 1 &&
      `The oldest checkpoint is from ${labelOf(first).toLowerCase()}.`,
    missing.length > 0 &&
      `It ran in a worktree, which lacks what git ignores: ${listOf(missing)}. If it needs those, name them in .worktreeinclude or set worktreeSetup.`,
  ].filter((note) => typeof note === 'string');
}
