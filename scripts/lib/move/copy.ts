import { basename, dirname } from 'node:path';
import { agentOf } from '../agents/registry.ts';
import type { Caller } from '../conversation/caller.ts';
import { post } from '../conversation/inbox.ts';
import { addChild } from '../fork/add-node.ts';
import { type Forked, startFork } from '../fork/fork.ts';
import { introduction } from '../fork/launch.ts';
import { planFork } from '../fork/make-plan.ts';
import type { ForkPlan } from '../fork/plan.ts';
import type { ForkRequest } from '../fork/request.ts';
import { plainView } from '../live/live-tree.ts';
import { isFolder } from '../system/files.ts';
import { shellLine, shellQuote } from '../system/text.ts';
import { callerSocket } from '../tmux/run.ts';
import { changeTree } from '../tree/file.ts';
import { nameFrom, ROOT_NAME } from '../tree/names.ts';
import type { NodeView } from '../tree/node.ts';
import { type Destination, destinationOf, homeFolderOf, makeDestination } from './destination.ts';
import { carryMemory, type Memory } from './memory.ts';

export interface CopyRequest
  extends
    Destination,
    Pick<ForkRequest, 'name' | 'prompt' | 'from' | 'at' | 'mode' | 'model' | 'permissionMode'> {
  /** By default it opens if the caller is in tmux, or asked for a mode. */
  open?: boolean;
  /** Leave the user where they are. */
  stay?: boolean;
}

export interface CopyPlan {
  fork: ForkPlan;
  /** The folder that the original is held in. */
  origin: string;
  open: boolean;
  go: boolean;
}

export interface CopyResult {
  node: NodeView;
  /** Absent where it was not opened. */
  opened?: Forked;
  /** A shell command that opens it. */
  command: string;
}

/** Plans a fork into another folder, where its agent finds it among that folder's own. */
export async function planCopy(request: CopyRequest, caller: Caller): Promise<CopyPlan> {
  const cwd = destinationOf(request, caller.cwd);
  const nameLike = nameFrom(basename(cwd));
  // The folder is made only once nothing else can be refused.
  const plan = await planFork(
    { ...request, nameLike, dir: isFolder(cwd) ? cwd : '/', worktree: false },
    caller,
  );
  return {
    fork: { ...plan, workspace: { ...plan.workspace, cwd } },
    origin: await homeFolderOf(plan.source),
    open: request.open ?? Boolean(callerSocket() ?? plan.here ?? request.mode),
    go: !request.stay,
  };
}

/** Gets the new folder ready for an agent to start in. */
export function prepareFolder({ fork, origin }: CopyPlan, { withMemory }: Destination): Memory {
  makeDestination(fork.workspace.cwd);
  return carryMemory([fork.provider], origin, fork.workspace.cwd, withMemory);
}

export async function copyToFolder({ fork, origin, open, go }: CopyPlan): Promise<CopyResult> {
  const { plan, undo } = await withOwnTranscript(fork, origin);
  try {
    const opened = open ? await startFork(plan, { go }) : undefined;
    const node = opened?.node ?? (await leaveUnopened(plan));
    return { node, opened, command: commandOf({ ...fork, id: node.id }) };
  } catch (error) {
    undo();
    throw error;
  }
}

/** The shell command that opens a copy, whether or not that has been written yet. */
export function commandOf({
  id,
  name,
  provider,
  start,
  workspace,
  launch,
  prompt,
}: ForkPlan): string {
  const { cwd } = workspace;
  const agent = agentOf(provider);
  const words = agent.argumentsOf({
    id,
    name,
    cwd,
    launch,
    prompt,
    written: start.history !== undefined,
  });
  return `cd ${shellQuote(cwd)} && ${shellLine([agent.program, ...words])}`;
}

/** A seed is not among the conversations of its folder, so the copy is filed there for the client. */
async function withOwnTranscript(
  plan: ForkPlan,
  origin: string,
): Promise<{ plan: ForkPlan; undo(): void }> {
  const { id, source, start, workspace } = plan;
  const { filing } = agentOf(plan.provider);
  if (!filing || !start.history) return { plan, undo: () => {} };
  const { path } = source.transcript ?? start.history;
  const { point, undo } = await filing.copy(
    { path: start.history.path, bytes: start.point?.bytes },
    { id: source.id, cwd: origin, project: dirname(path), packed: path.endsWith('.gz') },
    { id, cwd: workspace.cwd, project: filing.projectOf(workspace.cwd) },
  );
  const isOwnHistory = start.history.path === source.transcript?.path;
  return { plan: { ...plan, start: { point: isOwnHistory ? point : undefined } }, undo };
}

async function leaveUnopened(plan: ForkPlan): Promise<NodeView> {
  const { name, launch, env, program, start, source, workspace } = plan;
  const seed = await agentOf(plan.provider).seed({
    id: plan.id,
    cwd: workspace.cwd,
    launch,
    env,
    program,
    ...start,
  });
  const node = await changeTree((tree) =>
    Object.assign(addChild(tree, plan, seed.id, start.point ?? seed.point), {
      launch: { ...launch, at: new Date().toISOString() },
      ended: true,
    }),
  ).catch((error: unknown) => {
    seed.undo();
    throw error;
  });
  post(node.id, introduction(name, source.node?.name ?? ROOT_NAME));
  return plainView(node, 'stopped');
}
