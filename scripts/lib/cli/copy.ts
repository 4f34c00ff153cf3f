import { untilReady } from '../fork/ready.ts';
import {
  commandOf,
  type CopyPlan,
  type CopyRequest,
  copyToFolder,
  planCopy,
  prepareFolder,
} from '../move/copy.ts';
import { deferCopy } from '../move/deferred.ts';
import { carryMemory, type Memory } from '../move/memory.ts';
import { harmless } from '../system/text.ts';
import { arrival } from './arrival.ts';
import type { Context, Result } from './command.ts';
import { memoryLines, offerToCreate, shown } from './folders.ts';
import { type ForkView, plannedNode, promptOf } from './fork.ts';

export type CopyInput = CopyRequest & { wait?: boolean; dryRun?: boolean };

export type Copied = ForkView & { command: string; memory: Memory };

export async function runCopy(input: CopyInput, context: Context): Promise<Result<Copied>> {
  const { caller } = context;
  const request = {
    ...(await offerToCreate(input, context)),
    prompt: await promptOf(input.prompt, context),
    // The parser gives true unless --no-open was typed.
    open: input.open === false ? false : undefined,
  };
  const plan = await planCopy(request, caller);
  const { name, provider, workspace } = plan.fork;
  if (input.dryRun)
    return foretell(plan, 'Would copy', carryMemory([provider], plan.origin, workspace.cwd), {
      dry_run: true,
    });
  const memory = prepareFolder(plan, request);

  if (deferCopy(plan, request, caller)) return foretell(plan, 'Copying', memory);

  const { opened, command, ...made } = await copyToFolder(plan);
  const node = opened && input.wait && !caller.inHook ? await untilReady(made.node) : made.node;
  const { hint, after } = opened ? arrival(opened, plan.go, context) : { hint: openWith(command) };
  return {
    json: { ...node, command, memory },
    text: (style) =>
      [
        `Copied the conversation to ${shown(node.cwd)} as ${style.bold(name)} (${node.id}).`,
        ...memoryLines(memory).map(style.dim),
        ...(node.state === 'waiting'
          ? [style.yellow(`It is waiting for you: ${node.detail}`)]
          : []),
        ...(hint ? [hint] : []),
      ].join('\n'),
    after,
  };
}

function foretell(
  { fork, open }: CopyPlan,
  verb: string,
  memory: Memory,
  more = {},
): Result<Copied> {
  const { name, mode, workspace } = fork;
  const { cwd } = workspace;
  const command = commandOf(fork);
  const state = open && !('dry_run' in more) ? 'starting' : 'stopped';
  return {
    json: { ...plannedNode(fork), state, command, memory, ...more },
    text: () =>
      [
        `${verb} the conversation to ${shown(cwd)} as ${name}${open ? `, in a new ${mode}` : ''}.`,
        ...memoryLines(memory),
        ...(open || 'dry_run' in more ? [] : [openWith(command)]),
      ].join('\n'),
  };
}

const openWith = (command: string): string => `Open it with: ${harmless(command)}`;
