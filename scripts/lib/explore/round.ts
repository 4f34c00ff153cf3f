import { agentOf } from '../agents/registry.ts';
import { type LiveTree, loadLiveTree, statusOf } from '../live/live-tree.ts';
import { holderOf } from '../live/reconcile.ts';
import { roomOf } from '../live/source.ts';
import { isWorking, progressOf } from '../send/progress.ts';
import { messageOf } from '../system/errors.ts';
import { pause } from '../system/wait.ts';
import { announce } from '../tmux/messages.ts';
import type { Node } from '../tree/node.ts';
import { parentOf } from '../tree/tree.ts';
import { runCheck, unrunnable } from './check.ts';
import { reportOf, tellModel } from './report.ts';
import { type ComparisonRow, comparisonRows } from './rows.ts';
import { isOverdue, readTrials, type Trial, updateTrial } from './trials.ts';

/** A fork that nobody answers must not keep a process alive for good. `compare` starts another. */
const LIFE_MS = 24 * 3_600_000;

/**
 * Follows forks until each has finished or died, and runs the check of each that finishes. It
 * reports whenever only forks that wait for the user or are overdue are left.
 */
export async function watchRound(round: string): Promise<void> {
  const checking = new Map<string, Promise<void>>();
  let reported = '';
  for (const end = Date.now() + LIFE_MS; Date.now() < end; await pause(400)) {
    const trials = readTrials().filter((trial) => trial.round === round);
    const liveTree = await loadLiveTree();
    let isSettled = true;
    for (const trial of trials.filter(({ done }) => !done)) {
      if (checking.has(trial.fork) || (await advance(liveTree, trial, checking))) isSettled = false;
    }
    if (!isSettled) continue;
    const news = trials.map(({ done, timed_out }) => (done ? 'd' : timed_out ? 't' : '')).join();
    if (/\w/.test(news) && news !== reported) await report(liveTree, trials);
    reported = news;
    if (trials.every(({ done }) => done)) break;
  }
  await Promise.all(checking.values());
}

/** Returns whether there is more to come without the user. */
async function advance(
  liveTree: LiveTree,
  trial: Trial,
  checking: Map<string, Promise<void>>,
): Promise<boolean> {
  const node = holderOf(liveTree.tree, trial.fork);
  const progress = node && (await progressOf(liveTree, node));
  if (node && progress?.finished && trial.check) {
    checking.set(trial.fork, check(trial, node, statusOf(liveTree, node).live?.pid));
  } else if (!progress || !(isWorking(progress) || progress.state === 'waiting')) {
    await updateTrial(trial, { done: true });
  } else if (isOverdue(trial) && !trial.timed_out) {
    await updateTrial(trial, { timed_out: true });
  } else {
    return isWorking(progress) && !trial.timed_out;
  }
  return true;
}

async function check(trial: Trial, node: Node, pid?: number): Promise<void> {
  const result = await runCheck(trial.check!, node, pid, trial.timeout).catch((error: unknown) =>
    unrunnable(messageOf(error)),
  );
  await updateTrial(trial, { result, done: true });
}

async function report(liveTree: LiveTree, trials: Trial[]): Promise<void> {
  const nodes = trials.flatMap(({ fork }) => holderOf(liveTree.tree, fork) ?? []);
  const parent = nodes[0] && parentOf(liveTree.tree, nodes[0]);
  if (!parent || nodes.every(({ closed_at }) => closed_at)) return;
  const forks = await comparisonRows(liveTree, nodes, trials);
  await tellModel(parent.id, reportOf(forks, roomOf(statusOf(liveTree, parent))));

  const pane = [parent, ...nodes].map((node) => statusOf(liveTree, node).pane).find(Boolean);
  const isOpen = statusOf(liveTree, parent).live !== undefined;
  const prefix = isOpen ? `${agentOf(parent.provider).commandPrefix}fork-` : 'forkmux ';
  // The notice that the last fork has finished would cover this one.
  await pause(700);
  // No terminal shows a pane without an id, so every one is told.
  if (pane)
    await announce({ ...pane, id: '' }, headline(forks, `${prefix}compare`)).catch(() => {});
}

function headline(forks: ComparisonRow[], compare: string): string {
  const count = (test: (fork: ComparisonRow) => unknown): number => forks.filter(test).length;
  const others = {
    passed: count(({ check }) => check.passed),
    waiting: count(({ state }) => state === 'waiting'),
    'timed out': count((fork) => fork.timed_out && isWorking(fork)),
    died: count(({ state, finished }) => !finished && ['failed', 'stopped'].includes(state)),
  };
  const parts = Object.entries(others).flatMap(([what, many]) => (many ? `${many} ${what}` : []));
  const done = `${count(({ finished }) => finished)} of ${forks.length} forks done`;
  return `forkmux: ${[done, ...parts].join(', ')}. ${compare} shows them.`;
}
