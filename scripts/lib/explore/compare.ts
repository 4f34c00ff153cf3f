import type { Caller } from '../conversation/caller.ts';
import { checkCommand } from '../history/check.ts';
import { type LiveTree, loadLiveTree, statusOf } from '../live/live-tree.ts';
import { roomOf, type Source } from '../live/source.ts';
import { optionalSource } from '../resolve/resolve.ts';
import { isWorking, progressOf } from '../send/progress.ts';
import { currentNode, findTargets, refuseOwn } from '../send/target.ts';
import { ForkmuxError, UsageError } from '../system/errors.ts';
import { shortPath } from '../system/paths.ts';
import { newId } from '../system/store.ts';
import { pause } from '../system/wait.ts';
import { startWorker } from '../system/workers.ts';
import type { Node } from '../tree/node.ts';
import { parentOf } from '../tree/tree.ts';
import { explorationsIn } from './groups.ts';
import { reportOf, tellModel } from './report.ts';
import { type ComparisonRow, comparisonRows, trialOf } from './rows.ts';
import { isOverdue, readTrials, type Trial, updateTrials } from './trials.ts';

/** How often a wait makes sure that the watcher is still there. */
const REVIVAL_MS = 15_000;

export interface CompareRequest {
  /** By default, the forks of the conversation's last exploration, or else all its open forks. */
  names?: string[];
  from?: string;
  /** Run this check in each fork now, or when it finishes. It implies `wait`. */
  check?: string;
  /** In seconds, for each fork and for its check. */
  timeout?: number;
  /** Wait until every fork is done, needs the user or is overdue. */
  wait?: boolean;
}

/** How forks stand. Their parent's model gets the same with its next prompt. */
export async function compare(request: CompareRequest, caller: Caller): Promise<ComparisonRow[]> {
  const { names = [], from, check, timeout, wait = check !== undefined } = request;
  checkCommand(check);
  if (timeout !== undefined && !wait)
    throw new UsageError('--timeout limits --wait or --check. Give one of them too.');
  let liveTree = await loadLiveTree();
  const nodes =
    names.length > 0
      ? await findTargets(liveTree, names, from, caller)
      : forksMeant(liveTree, await optionalSource(liveTree, from, caller));
  if (wait) refuseOwn(liveTree, nodes, caller);
  if (check !== undefined) await startRound(nodes, { check, timeout });
  reviveWatchers(nodes);
  // A slash command would hold up its conversation, whose model the watcher tells anyway.
  if (wait && !caller.inHook) liveTree = await untilSettled(nodes, check ? undefined : timeout);

  const latest = nodes.map((node) => currentNode(liveTree, node));
  const forks = await comparisonRows(liveTree, latest, readTrials(), caller);
  const parent = latest.map((node) => parentOf(liveTree.tree, node)).find(Boolean);
  if (parent) await tellModel(parent.id, reportOf(forks, roomOf(statusOf(liveTree, parent))));
  return forks;
}

function forksMeant(liveTree: LiveTree, here: Source | undefined): Node[] {
  const explorations = explorationsIn(liveTree.tree).filter((forks) =>
    forks.some(({ closed_at }) => !closed_at),
  );
  if (!here) return theOnlyOne(liveTree, explorations);
  const { node } = here;
  const forks =
    explorations.findLast(([first]) => node && first!.parent === node.id) ??
    explorations.findLast((forks) => node && forks.includes(node)) ??
    (node?.children ?? [])
      .map((id) => liveTree.tree.get(id)!)
      .filter(({ closed_at }) => !closed_at);
  if (forks.length > 0) return forks;
  throw new ForkmuxError(
    'nothing_to_compare',
    'This conversation has no open forks. Start some with forkmux explore, or name them.',
  );
}

function theOnlyOne({ tree }: LiveTree, explorations: Node[][]): Node[] {
  const latest = new Map(explorations.map((forks) => [forks[0]!.parent ?? '', forks]));
  if (latest.size === 1) return [...latest.values()][0]!;
  if (latest.size === 0) {
    throw new ForkmuxError(
      'nothing_to_compare',
      'No exploration is open. Start one with forkmux explore, or name the forks to compare.',
    );
  }
  const lines = [...latest.keys()].map(
    (id) => `  --from ${id}  ${shortPath(tree.get(id)?.cwd ?? '')}`,
  );
  throw new ForkmuxError(
    'ambiguous',
    ['Several conversations are exploring. Say which you mean:', ...lines].join('\n'),
  );
}

function startRound(nodes: Node[], terms: Pick<Trial, 'check' | 'timeout'>): Promise<void> {
  const fresh = { round: newId(), started_at: new Date().toISOString(), ...terms };
  return updateTrials(({ trials }) => {
    for (const node of nodes) {
      const earlier = trialOf(trials, node);
      const { exploration, approach } = earlier ?? {};
      trials[earlier ? trials.indexOf(earlier) : trials.length] = {
        fork: node.id,
        exploration,
        approach,
        ...fresh,
      };
    }
  });
}

/** A watcher that finds another at work ends at once. */
function reviveWatchers(nodes: Node[]): void {
  const trials = readTrials();
  const unfinished = nodes
    .flatMap((node) => trialOf(trials, node) ?? [])
    .filter(({ done }) => !done);
  for (const round of new Set(unfinished.map(({ round }) => round)))
    startWorker('explore', [round]);
}

async function untilSettled(nodes: Node[], seconds = Infinity): Promise<LiveTree> {
  const deadline = Date.now() + seconds * 1000;
  for (let revived = Date.now(); ; await pause(250)) {
    const liveTree = await loadLiveTree();
    const trials = readTrials();
    let pending = false;
    for (const node of nodes)
      pending ||= await isPending(liveTree, currentNode(liveTree, node), trials);
    if (!pending || Date.now() >= deadline) return liveTree;
    if (Date.now() - revived < REVIVAL_MS) continue;
    reviveWatchers(nodes);
    revived = Date.now();
  }
}

async function isPending(liveTree: LiveTree, node: Node, trials: Trial[]): Promise<boolean> {
  const trial = trialOf(trials, node);
  const progress = await progressOf(liveTree, node);
  if (!trial || trial.done) return isWorking(progress);
  return isWorking(progress) ? !isOverdue(trial) : progress.state !== 'waiting';
}
