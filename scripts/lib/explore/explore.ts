import { loadConfig } from '../config/load.ts';
import type { Caller } from '../conversation/caller.ts';
import { type Forked, startFork } from '../fork/fork.ts';
import { planFork } from '../fork/make-plan.ts';
import type { ForkPlan } from '../fork/plan.ts';
import { sourceFor } from '../fork/point.ts';
import type { ForkRequest } from '../fork/request.ts';
import { checkCommand } from '../history/check.ts';
import { isOpen, loadLiveTree } from '../live/live-tree.ts';
import { ForkmuxError, messageOf, UsageError } from '../system/errors.ts';
import { newId } from '../system/store.ts';
import { startWorker } from '../system/workers.ts';
import { arrange } from '../tmux/arrange.ts';
import { checkName } from '../tree/names.ts';
import { family } from '../tree/tree.ts';
import { attemptsFor, type Task } from './approaches.ts';
import { readTrials, updateTrials } from './trials.ts';

export interface ExploreRequest
  extends
    Task,
    Pick<ForkRequest, 'from' | 'at' | 'mode' | 'dir' | 'worktree' | 'base' | 'permissionMode'> {
  /** What the forks' names start with. */
  name?: string;
  /** A shell command to run in each fork's folder when it finishes. */
  check?: string;
  /** In seconds. */
  timeout?: number;
}

export interface ExplorePlan {
  request: ExploreRequest;
  forks: { approach: string; plan: ForkPlan }[];
}

export type Explorer = Forked & { approach: string };

export async function planExploring(request: ExploreRequest, caller: Caller): Promise<ExplorePlan> {
  const { from, at, dir, base, model, permissionMode, mode = 'window', worktree = true } = request;
  checkCommand(request.check);
  if (request.check !== undefined && !worktree) {
    throw new UsageError('--check needs a worktree for each fork. Drop it or --no-worktree.');
  }
  const entrants = attemptsFor(request, loadConfig().exploreParallelism);
  const names = await freeNames(request, entrants.length, caller);
  // Records that cannot be read stop it here, before anything has started.
  readTrials();
  const shared = { from, at, dir, base, model, permissionMode, mode, worktree };
  const forks = entrants.map(async ({ approach, ...own }, index) => ({
    approach,
    plan: await planFork({ ...shared, ...own, name: names[index] }, caller),
  }));
  return { request, forks: await Promise.all(forks) };
}

/** Starts a fork for each approach, and a watcher that runs the checks and reports. */
export async function startExploring({ request, forks }: ExplorePlan): Promise<Explorer[]> {
  const outcomes = await Promise.allSettled(startTogether(forks.map(({ plan }) => plan)));
  const started = outcomes.flatMap((outcome, at) =>
    outcome.status === 'fulfilled' ? { ...outcome.value, approach: forks[at]!.approach } : [],
  );
  const failure = outcomes.find((outcome) => outcome.status === 'rejected');
  if (started.length === 0) throw failure!.reason;

  const { check, timeout, mode, name = 'explore' } = request;
  const round = newId();
  const shared = { exploration: round, round, started_at: new Date().toISOString() };
  await updateTrials(({ trials }) => {
    for (const { node, approach } of started)
      trials.push({ fork: node.id, approach, ...shared, check, timeout });
  });
  startWorker('explore', [round]);
  const panes = started.map(({ pane }) => pane);
  // A pane that cannot be moved is as well off in its own window.
  if (!mode) await arrange(panes, name).catch(() => {});
  if (!failure) return started;
  throw new ForkmuxError(
    'partly_started',
    `Only ${started.map(({ node }) => node.name).join(', ')} started. ${messageOf(failure.reason)}`,
  );
}

/**
 * All take their history at once, so that it is the same. None opens until all have their
 * workspaces, so that a failure there undoes every one. Then they open in order.
 */
function startTogether(plans: ForkPlan[]): Promise<Forked>[] {
  const prepared: Promise<unknown>[] = [];
  const opened: Promise<Forked>[] = [];
  for (const plan of plans) {
    const previous = opened.at(-1);
    const preparation = new Promise<void>((resolve, reject) => {
      const cleared = async (): Promise<void> => {
        resolve();
        await Promise.all(prepared);
        await previous;
      };
      opened.push(startFork(plan, { cleared }));
      opened.at(-1)!.catch(reject);
    });
    preparation.catch(() => {});
    prepared.push(preparation);
  }
  return opened;
}

/** Numbered from 1, or on from those of an exploration that is still open. */
async function freeNames(
  request: ExploreRequest,
  count: number,
  caller: Caller,
): Promise<string[]> {
  const stem = `${checkName(request.name ?? 'explore')}-`;
  const liveTree = await loadLiveTree();
  const { node } = await sourceFor(liveTree, { from: request.from, at: request.at }, caller);
  const taken = (node ? family(liveTree.tree, node) : [])
    .filter((other) => !other.closed_at || isOpen(liveTree, other))
    .flatMap(({ name, first_name = name }) => [name, first_name])
    .filter((name) => name.startsWith(stem))
    .map((name) => Number(name.slice(stem.length).match(/^\d{1,6}$/)?.[0] ?? 0));
  const first = Math.max(0, ...taken) + 1;
  return Array.from({ length: count }, (_, at) => `${stem}${first + at}`);
}
