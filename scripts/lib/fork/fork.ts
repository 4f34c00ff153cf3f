import { agentOf } from '../agents/registry.ts';
import { isReport, leaveNotice, post, waitingLetters } from '../conversation/inbox.ts';
import { plainView } from '../live/live-tree.ts';
import { reconcile } from '../live/reconcile.ts';
import { survey } from '../live/survey.ts';
import { focus, killPanes, swap } from '../tmux/focus.ts';
import type { Place } from '../tmux/open.ts';
import { type Pane, setPaneOptions } from '../tmux/panes.ts';
import { noteFact, noteTask } from '../tree/facts.ts';
import { changeTree } from '../tree/file.ts';
import { ROOT_NAME } from '../tree/names.ts';
import type { NodeView } from '../tree/node.ts';
import { addChild } from './add-node.ts';
import { introduction, launchNode } from './launch.ts';
import type { ForkPlan } from './plan.ts';
import type { ForkRequest } from './request.ts';
import { openWorkspace } from './workspace.ts';

export interface Forked {
  node: NodeView;
  parentName: string;
  pane: Pane;
  /** Whether the user's terminal now shows it. */
  shown: boolean;
  /** What the user should know of its workspace and history. */
  notes: string[];
}

export interface StartOptions extends Pick<ForkRequest, 'go'> {
  /** Awaited when all is ready but the pane. If it fails, so does the fork. */
  cleared?(): Promise<void>;
}

/** Acts on a plan. If a step fails, those before it are undone. */
export async function startFork(
  plan: ForkPlan,
  { go, cleared }: StartOptions = {},
): Promise<Forked> {
  const opened = await undoingOnFailure((undo) => open(plan, undo, { go, cleared }));
  const pane = plan.inPlace ? await swap(opened.pane, plan.beside!) : opened.pane;
  const shown = plan.inPlace || (go === true && (await focus(pane, plan.here)));
  return { ...opened, pane, shown };
}

export function undoingOnFailure<T>(work: (undo: (() => unknown)[]) => Promise<T>): Promise<T> {
  const undo: (() => unknown)[] = [];
  return work(undo).catch(async (error: unknown) => {
    for (const step of undo.reverse())
      await Promise.resolve()
        .then(step)
        .catch(() => {});
    throw error;
  });
}

async function open(
  plan: ForkPlan,
  undo: (() => unknown)[],
  { go, cleared }: StartOptions,
): Promise<Omit<Forked, 'shown'>> {
  const { source, launch, env, prompt } = plan;
  const { cwd } = plan.workspace;
  const agent = agentOf(plan.provider);

  // The history is fixed first, since a worktree can take a while and the parent may go on.
  const carried = plan.route.carry();
  const { history, point } = carried;
  const seed = await agent
    .seed({ id: plan.id, name: plan.name, cwd, launch, env, program: plan.program, history, point })
    .finally(carried.done);
  undo.push(seed.undo);
  if (plan.fromOwnHook && history)
    agent.seedCheck?.mark(seed.id, { ...history, cwd: source.cwd }, prompt);
  const workspace = await openWorkspace(plan);
  undo.push(workspace.undo);
  if (workspace.work) noteFact(seed, 'work', workspace.work);
  if (prompt) noteTask(seed, prompt);

  const parentName = source.node?.name ?? ROOT_NAME;
  const briefings = [
    introduction(plan.name, parentName),
    carried.briefing,
    workspace.briefing,
    plan.briefing,
  ];
  undo.push(post(seed.id, briefings.filter(Boolean).join('\n')).withdraw);
  if ((plan.inPlace || go) && workspace.notice) leaveNotice(seed.id, workspace.notice);

  // What waits for the parent's next prompt is as good as said.
  for (const text of plan.start.turn === undefined
    ? waitingLetters(source.id).filter(isReport)
    : []) {
    const { maskSecrets } = await import('../conversation/secrets.ts');
    undo.push(
      post(seed.id, plan.provider === source.provider ? text : (await maskSecrets(text)).text)
        .withdraw,
    );
  }
  await cleared?.();
  const isOwnHistory = history?.path === source.transcript?.path;
  const { node, pane, newRoot } = await changeTree(async (tree, { takenOver }) => {
    // A fork that was killed may have opened its pane, and so taken its name, since the plan.
    if (takenOver) reconcile(tree, await survey(tree));
    const newRoot = tree.get(source.node?.id ?? source.id)?.seen ?? !source.node;
    const node = addChild(
      tree,
      plan,
      seed.id,
      plan.start.point ?? (isOwnHistory ? seed.point : undefined),
    );
    const pane = await launchNode(tree, node, {
      place: placeOf(plan),
      launch: workspace.launch ?? launch,
      env: workspace.env ?? env,
      prompt,
    });
    undo.push(() => killPanes([pane], undefined, undefined));
    return { node, pane, newRoot };
  });
  if (newRoot && source.pane)
    await setPaneOptions(source.pane, { '@forkmux_path': parentName }).catch(() => {});
  return {
    node: plainView(node, 'starting'),
    parentName,
    pane,
    notes: [...plan.route.notes, ...workspace.notes],
  };
}

function placeOf({ inPlace, mode, beside }: ForkPlan): Place {
  return beside ? { kind: inPlace ? 'parked' : mode, beside } : { kind: 'session' };
}
