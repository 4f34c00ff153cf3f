import { randomUUID } from 'node:crypto';
import { agentOf } from '../agents/registry.ts';
import { loadConfig } from '../config/load.ts';
import type { Caller } from '../conversation/caller.ts';
import type { Provider } from '../conversation/model.ts';
import { refuseOtherAccount } from '../live/account.ts';
import { callerAt, paneOfCaller } from '../live/caller.ts';
import { isOpen, type LiveTree, loadLiveTree } from '../live/live-tree.ts';
import type { Source } from '../live/source.ts';
import { ForkmuxError, UsageError } from '../system/errors.ts';
import { findProgram } from '../system/programs.ts';
import { isParked } from '../tmux/panes.ts';
import { checkName, freeName, ROOT_NAME } from '../tree/names.ts';
import type { Launch } from '../tree/node.ts';
import { family, lineage } from '../tree/tree.ts';
import { nameTaken } from './add-node.ts';
import { currentLaunch, environmentOf, programFor } from './inherit.ts';
import type { ForkPlan } from './plan.ts';
import { planPoint, sourceFor } from './point.ts';
import type { ForkRequest } from './request.ts';
import { planRoute } from './routes/route.ts';
import { planWorkspace } from './workspace.ts';

/** Linux takes at most 128 KiB in one argument. */
export const MOST_PROMPT_BYTES = 120_000;
const MOST_DEPTH = 200;

export async function planFork(request: ForkRequest, caller: Caller): Promise<ForkPlan> {
  checkRequest(request);
  const liveTree = await loadLiveTree();
  const source = await sourceFor(liveTree, request, caller);
  const name = nameFor(request, source, liveTree);
  if (source.node && lineage(liveTree.tree, source.node).length >= MOST_DEPTH) {
    throw new ForkmuxError(
      'too_deep',
      `A tree can be ${MOST_DEPTH} forks deep. Fork one higher up.`,
    );
  }
  if (!source.transcript && !source.live && !source.node && !caller.inHook) {
    throw new ForkmuxError(
      'unknown_id',
      `Conversation ${source.id} is not open and has no transcript. Name another with --from.`,
    );
  }

  const provider = request.agent ?? source.provider;
  refuseOtherAccount(source);
  const env = await environmentOf(source, caller);
  const program = programFor(provider, env, source.live);
  // Its own forks, and its next start, then find the same one.
  const agent = agentOf(provider);
  if (!findProgram(agent.program, env.PATH)) env[agent.programVariable] ||= program;
  const ownHook = Boolean(caller.inHook) && !caller.viaMod && caller.conversation?.id === source.id;

  const parts = {
    id: randomUUID(),
    name,
    provider,
    source,
    start: await planPoint(source, request, caller, ownHook),
  };
  const workspace = await planWorkspace(parts, request, caller);
  const route = await planRoute({ ...parts, workspace }, request);
  const parentLaunch = await currentLaunch(source, caller);
  const launch = launchFor(request, parentLaunch, source, provider);
  return {
    ...parts,
    ...placeFor(request, caller, source, liveTree),
    liveTree,
    workspace,
    route,
    env,
    program,
    parentLaunch,
    launch: { ...launch, options: [...launch.options, ...(route.options ?? [])] },
    prompt: request.prompt?.trim() ? request.prompt : undefined,
    briefing: request.briefing,
    fromOwnHook:
      ownHook &&
      request.at === undefined &&
      route.kind === 'native' &&
      provider === source.provider,
  };
}

/** The command that will start the fork's agent. */
export function argvOf({
  id,
  name,
  provider,
  program,
  workspace,
  launch,
  prompt,
  start,
}: ForkPlan): string[] {
  const seeded = start.history !== undefined;
  return [
    program,
    ...agentOf(provider).argumentsOf({ id, name, cwd: workspace.cwd, launch, prompt, seeded }),
  ];
}

export function checkRequest({ name, prompt = '' }: ForkRequest): void {
  if (name !== undefined && checkName(name) === ROOT_NAME) {
    throw new ForkmuxError(
      'name_taken',
      `"${ROOT_NAME}" means the root of the tree. Choose another name.`,
    );
  }
  checkPrompt(prompt);
}

export function checkPrompt(prompt: string): void {
  if (prompt.includes('\0'))
    throw new UsageError('The prompt holds a NUL byte. Give it as UTF-8 text.');
  if (Buffer.byteLength(prompt) > MOST_PROMPT_BYTES) {
    throw new ForkmuxError(
      'too_large',
      `The prompt is over ${MOST_PROMPT_BYTES} bytes. Put the text in a file, and name the file in the prompt.`,
    );
  }
}

function nameFor(request: ForkRequest, source: Source, liveTree: LiveTree): string {
  const relatives = source.node ? family(liveTree.tree, source.node) : [];
  if (request.name === undefined) {
    return freeName(request.nameLike ?? 'fork-1', (name) =>
      relatives.some((node) => node.name === name),
    );
  }
  const name = checkName(request.name);
  const rival = relatives.find((node) => node.name === name && isOpen(liveTree, node));
  if (rival) throw nameTaken(rival);
  return name;
}

function placeFor(
  request: ForkRequest,
  caller: Caller,
  source: Source,
  liveTree: LiveTree,
): Pick<ForkPlan, 'mode' | 'inPlace' | 'here' | 'beside'> {
  const here = paneOfCaller(liveTree, callerAt(caller, request.from));
  const beside = request.beside
    ? liveTree.panes.find(
        ({ id, socket }) =>
          id === request.beside && socket === (here ?? source.pane ?? liveTree).socket,
      )
    : (here ?? source.pane);
  const inPlace = Boolean(request.inPlace && beside && !isParked(beside));
  const mode = inPlace
    ? 'pane'
    : beside && !isParked(beside)
      ? (request.mode ?? loadConfig().mode)
      : 'session';
  return { mode, inPlace, here, beside };
}

function launchFor(
  request: ForkRequest,
  parent: Launch,
  source: Source,
  provider: Provider,
): Launch {
  const agent = agentOf(provider);
  const launch =
    provider === source.provider
      ? parent
      : agent.launchWithin(agentOf(source.provider).freedomOf(parent));
  return agent.withChoices(launch, request);
}
