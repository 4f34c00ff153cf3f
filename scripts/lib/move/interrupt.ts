import { currentLaunch, environmentFor, programFor } from '../fork/inherit.ts';
import { launchNode, type Opening } from '../fork/launch.ts';
import { changeLiveTree } from '../live/live-tree.ts';
import { noteLocation } from '../live/reconcile.ts';
import { sourceOf } from '../live/source.ts';
import { type Live, liveIn } from '../live/survey.ts';
import { ForkmuxError } from '../system/errors.ts';
import { isFolder } from '../system/files.ts';
import { warn } from '../system/output.ts';
import { processes } from '../system/processes.ts';
import { poll } from '../system/wait.ts';
import { swap } from '../tmux/focus.ts';
import { hold, letGo, type Pane, samePane } from '../tmux/panes.ts';
import { ROOT_NAME } from '../tree/names.ts';
import { addNode, newNode } from '../tree/tree.ts';
import { makeDestination } from './destination.ts';
import { checkMovable, type Step } from './move-plan.ts';

/** Time for the last reply to reach the disk, and for a queued prompt to start. */
const QUIET_MS = 300;
const MOST_SECONDS = 3600;

/** Does `work` while a conversation's agent is not running. An open one then returns to its pane. */
export async function whileStopped(step: Step, work: () => Promise<void>): Promise<void> {
  const { id } = step;
  const running = (): Live | undefined => liveIn([]).find((live) => live.id === id);
  if (!running()) return work();
  if (running()?.state !== 'idle') warn(`Waiting for ${id} to end its turn.`);
  const stopped = await poll(async () => isQuiet(running()) && stop(step), {
    seconds: MOST_SECONDS,
  });
  if (!stopped)
    throw new ForkmuxError(
      'timeout',
      `Conversation ${id} was busy for an hour, and was not moved. Move it once its turn has ended.`,
    );
  if (stopped === 'gone') return work();
  try {
    await work();
  } finally {
    await reopenIn(stopped, step);
  }
}

interface Stopped extends Pick<Opening, 'launch' | 'env'> {
  pane: Pane;
  pid: number;
}

const isQuiet = (live: Live | undefined): boolean =>
  !live || (live.state === 'idle' && Date.now() - live.changedAt >= QUIET_MS);

/** Undefined if it has become busy again. */
async function stop(step: Step): Promise<Stopped | 'gone' | undefined> {
  const found = await changeLiveTree(async (liveTree) => {
    checkMovable(liveTree, step);
    const live = liveTree.running.find(({ id }) => id === step.id);
    if (!live) return undefined;
    const { id, provider, cwd, pid, pane } = live;
    const node =
      liveTree.tree.get(id) ??
      addNode(liveTree.tree, newNode({ id, name: ROOT_NAME, provider, cwd }));
    noteLocation(node, pane, live);
    const launch = await currentLaunch(sourceOf(liveTree, node));
    const env = environmentFor(pid);
    programFor(provider, env);
    // With this, checkout can reopen it as it was, should this process be killed.
    node.launch = { ...launch, at: new Date().toISOString() };
    // One that was only seen would leave the tree as it stops.
    node.seen = undefined;
    return { pane: pane!, pid, launch, env };
  });
  if (!found) return 'gone';

  await hold(found.pane);
  const live = liveIn([]).find(({ pid, id }) => pid === found.pid && id === step.id);
  if (!live || !isQuiet(live)) return letGo(found.pane).then(() => undefined);
  process.kill(found.pid, 'SIGTERM');
  if (await poll(() => !processes.info(found.pid), { seconds: 30, every: 10 })) return found;
  await letGo(found.pane);
  throw new ForkmuxError(
    'in_use',
    `Conversation ${step.id} did not end when asked. End it with /exit, then move it.`,
  );
}

function reopenIn({ pane: old, pid, launch, env }: Stopped, { id, to }: Step): Promise<void> {
  return changeLiveTree(async ({ tree, panes }) => {
    const node = tree.get(id)!;
    if (!isFolder(node.cwd)) makeDestination((node.cwd = to));
    const beside = panes.find((pane) => samePane(pane, old));
    if (!beside)
      return void (await launchNode(tree, node, { place: { kind: 'session' }, launch, env }));
    if (beside.dead || beside.tag || beside.pid === pid) {
      const place = { kind: 'respawn', beside: { ...beside, tag: beside.tag || id } } as const;
      return void (await launchNode(tree, node, { place, launch, env }));
    }
    // The user's shell is back in the pane. It waits out of sight, as it did behind the agent.
    await letGo(beside);
    node.in_place = true;
    await swap(
      await launchNode(tree, node, { place: { kind: 'parked', beside }, launch, env }),
      beside,
    );
  });
}
