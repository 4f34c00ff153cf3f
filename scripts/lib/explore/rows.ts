import type { Caller } from '../conversation/caller.ts';
import type { Changes } from '../git/changes.ts';
import { changesIn } from '../git/work/work.ts';
import { type LiveTree, statusOf } from '../live/live-tree.ts';
import { conversationOf, idsOf, ownSource } from '../live/source.ts';
import { type Progress, progressOf, type Usage, usageOf } from '../send/progress.ts';
import type { Node } from '../tree/node.ts';
import { treeIn } from './check.ts';
import { isOverdue, type Trial } from './trials.ts';

/** A row of the comparison. */
export interface ComparisonRow extends Progress, Omit<Usage, 'reply'> {
  approach: string | null;
  /** It had not finished when its time ran out. */
  timed_out: boolean;
  check: CheckView;
  /** Its own work. Null for a fork that has no worktree, or is in the middle of a rebase or merge. */
  changes: Changes | null;
  /** Its last reply. */
  summary: string;
  /** The client's own estimate, in US dollars. Null where it gives none. */
  cost: number | null;
}

export interface CheckView {
  command: string | null;
  state: 'none' | 'pending' | 'running' | 'passed' | 'failed' | 'timed_out' | 'skipped';
  /** Null, as the next two are, until it has run. */
  passed: boolean | null;
  seconds: number | null;
  exit_code: number | null;
  output: string;
  /** The files have changed since it ran. */
  stale: boolean;
}

export const trialOf = (trials: Trial[], node: Node): Trial | undefined =>
  trials.findLast(({ fork }) => idsOf({ id: node.id, node }).includes(fork));

export async function comparisonRows(
  liveTree: LiveTree,
  nodes: Node[],
  trials: Trial[],
  caller?: Caller,
): Promise<ComparisonRow[]> {
  const asker = caller && (await idleAsker(liveTree, caller));
  const running = liveTree.running.map((live) =>
    live.id === asker ? { ...live, state: 'idle' as const } : live,
  );
  return Promise.all(
    nodes.map((node) => rowOf({ ...liveTree, running }, node, trialOf(trials, node))),
  );
}

/** A client counts as busy while it runs a slash command of ours, which only the mod runs in a turn. */
async function idleAsker(liveTree: LiveTree, caller: Caller): Promise<string | undefined> {
  const own = caller.inHook ? ownSource(liveTree, caller) : undefined;
  const last = own && caller.viaMod ? (await conversationOf(own))?.turns.at(-1) : undefined;
  return last?.complete === false ? undefined : own?.id;
}

async function rowOf(
  liveTree: LiveTree,
  node: Node,
  trial: Trial | undefined,
): Promise<ComparisonRow> {
  const progress = await progressOf(liveTree, node);
  const [{ reply, ...spent }, changes, check] = await Promise.all([
    usageOf(liveTree, node, progress),
    hasOwnFolder(liveTree, node) ? changesIn(node.cwd) : undefined,
    checkOf(node, progress, trial),
  ]);
  const isLate = trial && !trial.done && !progress.finished && isOverdue(trial);
  return {
    ...progress,
    approach: trial?.approach ?? null,
    timed_out: Boolean(trial?.timed_out ?? isLate),
    check,
    changes: changes ?? null,
    summary: reply,
    cost: statusOf(liveTree, node).live?.report?.cost ?? null,
    ...spent,
  };
}

const hasOwnFolder = ({ tree }: LiveTree, { parent, cwd }: Node): boolean =>
  tree.get(parent ?? '')?.cwd !== cwd;

async function checkOf(node: Node, { finished }: Progress, trial?: Trial): Promise<CheckView> {
  const { check: command = null, result, done } = trial ?? {};
  if (!result) {
    const state = !command ? 'none' : done ? 'skipped' : finished ? 'running' : 'pending';
    return {
      command,
      state,
      passed: null,
      seconds: null,
      exit_code: null,
      output: '',
      stale: false,
    };
  }
  const { tree, timed_out, ...outcome } = result;
  const state = timed_out ? 'timed_out' : result.passed ? 'passed' : 'failed';
  const stale = tree !== undefined && tree !== (await treeIn(node.cwd));
  return { command, state, ...outcome, stale };
}
