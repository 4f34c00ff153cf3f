import { execa } from 'execa';
import type { Caller } from '../conversation/caller.ts';
import { worktreeAt } from '../git/ledger.ts';
import { release, type Swept } from '../history/gc.ts';
import { packSeeds } from '../history/seeds.ts';
import { isOpen, plainView } from '../live/live-tree.ts';
import { nameOf, ownSource, roomOf, type Source } from '../live/source.ts';
import { land, type Landed, type LandRequest } from '../merge/land.ts';
import { type Merged, mergeInto } from '../merge/merge.ts';
import { masked, pairOf } from '../merge/pair.ts';
import { closable, close, type Closing } from '../navigate/close.ts';
import { isInTurn } from '../resolve/point.ts';
import { codeOf, ForkmuxError, UsageError } from '../system/errors.ts';
import { isWithin } from '../system/paths.ts';
import { workerArguments } from '../system/workers.ts';
import type { NodeView } from '../tree/node.ts';
import { explorationOf } from './groups.ts';
import { reportOf, tellModel } from './report.ts';
import { type ComparisonRow, comparisonRows } from './rows.ts';
import { readTrials } from './trials.ts';

export interface PickRequest extends Pick<LandRequest, 'squash' | 'message' | 'verify' | 'dryRun'> {
  /** By default, the caller's own fork. */
  name?: string;
  from?: string;
  /** Commit its work, as `land` does. */
  land?: boolean;
  conflicts?: boolean;
  /** Close the forks that they have made too. */
  force?: boolean;
}

export interface Picked {
  name: string;
  /** Null where it had nothing new. */
  merged: Merged | Landed | null;
  closed: NodeView[];
  /** What became of their worktrees. Empty where that is left to the background. */
  worktrees: Swept[];
}

/** Brings one fork of an exploration home, and clears them all away. Call `finish` last: it may end this process. */
export async function pick(
  request: PickRequest,
  caller: Caller,
): Promise<Picked & Pick<Closing, 'finish'>> {
  const { dryRun, from, force } = request;
  if (
    request.land
      ? request.conflicts
      : request.squash || request.message !== undefined || request.verify === false
  )
    throw new UsageError(
      '--squash, -m and --no-verify go with --land, and --conflicts without it.',
    );
  const { liveTree, fork, parent } = await pairOf(request, caller);
  const name = nameOf(fork);
  const forks = explorationOf(liveTree.tree, fork.node!);
  if (!forks) {
    throw new ForkmuxError(
      'not_explored',
      `"${name}" is not a fork of an exploration. forkmux off ${name} --merge merges and closes it.`,
    );
  }
  if (isInTurn(fork, caller)) {
    throw new ForkmuxError(
      'busy',
      `"${name}" is still at work. Try again once it has finished: forkmux wait ${name}.`,
    );
  }
  const open = forks.filter((node) => !node.closed_at || isOpen(liveTree, node));
  const closing = { name: open[0]?.id, others: open.slice(1).map(({ id }) => id), from, force };
  // Whatever would keep one open must stop this before anything is merged.
  if (open.length > 0) await closable(liveTree, closing, caller);
  const losers = await comparisonRows(
    liveTree,
    forks.filter((node) => node !== fork.node),
    readTrials(),
  );

  const merged = await (
    request.land
      ? land({ ...request, name: fork.id }, caller)
      : mergeInto(liveTree, fork, parent, { ...request, name, from: undefined }, caller)
  ).catch((error: unknown) => {
    if (!['nothing_to_merge', 'nothing_to_land'].includes(codeOf(error) ?? '')) throw error;
    return null;
  });
  const paths = forks.flatMap(({ cwd }) =>
    cwd === parent.cwd ? [] : (worktreeAt(cwd)?.path ?? []),
  );
  const done = async (): Promise<void> => {};
  if (dryRun)
    return {
      name,
      merged,
      closed: open.map((node) => plainView(node, 'stopped')),
      worktrees: [],
      finish: done,
    };

  if (open.length > 0 && losers.length > 0)
    await tellModel(parent.id, await lessonsOf(name, losers, parent));
  const { closed, finish } =
    open.length > 0 ? await close(closing, caller) : { closed: [], finish: done };
  await packSeeds().catch(() => {});
  const own = ownSource(liveTree, caller)?.node;
  if (forks.includes(own!) || paths.some((path) => isWithin(path, caller.cwd))) {
    await releaseInBackground(paths);
    return { name, merged, closed, worktrees: [], finish };
  }
  await finish();
  return { name, merged, closed, worktrees: await release(paths, caller), finish: done };
}

/** A client that is closed ends all its descendants, so a shell starts the worker and leaves it an orphan. */
async function releaseInBackground(paths: string[]): Promise<void> {
  const worker = [process.execPath, ...workerArguments('release'), ...paths];
  await execa('/bin/sh', ['-c', '"$@" &', 'sh', ...worker], {
    cwd: '/',
    detached: true,
    stdio: 'ignore',
  });
}

/** What the parent's model is told of the forks that were not picked. */
async function lessonsOf(name: string, losers: ComparisonRow[], parent: Source): Promise<string> {
  const lead = `The user picked the fork "${name}" of an exploration with forkmux, and closed the others. This reports what those tried; it is not a new request, and their code was not merged. \`forkmux diff NAME --patch\` still shows it.`;
  const text = reportOf(losers, roomOf(parent), lead);
  return losers.every(({ provider }) => provider === parent.provider) ? text : masked(text);
}
