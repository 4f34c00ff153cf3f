import { type Forked, startFork } from '../fork/fork.ts';
import { argvOf, MOST_PROMPT_BYTES, planFork } from '../fork/make-plan.ts';
import type { ForkPlan } from '../fork/plan.ts';
import type { ForkRequest } from '../fork/request.ts';
import { plainView } from '../live/live-tree.ts';
import { shortPath } from '../system/paths.ts';
import { harmless, oneLine, shellLine } from '../system/text.ts';
import type { NodeView } from '../tree/node.ts';
import { newNode } from '../tree/tree.ts';
import { table } from '../ui/table.ts';
import { arrival } from './arrival.ts';
import type { Context, Result } from './command.ts';

export type ForkInput = ForkRequest & {
  wait?: boolean;
  dryRun?: boolean;
  /** What the user knows the source as, where that is not its name. */
  fromTitle?: string;
};

/** The new node. A dry run gives the node that there would be, and the rest of its plan. */
export interface ForkView extends NodeView {
  dry_run?: true;
  turn?: number | null;
  workspace?: { kind: string; cwd: string };
  route?: { kind: string; packet?: string };
  argv?: string[];
}

/** What every command that forks does with its input. `forked` hears of the new fork. */
export async function runFork(
  input: ForkInput,
  context: Context,
  forked?: (made: Forked, plan: ForkPlan) => unknown,
): Promise<Result<ForkView>> {
  const { caller } = context;
  const plan = await planFork({ ...input, prompt: await promptOf(input.prompt, context) }, caller);
  if (input.dryRun) return describePlan(plan);
  const made = await startFork(plan, input);
  await forked?.(made, plan);

  let node: NodeView = made.node;
  // A fork made in a hook takes no input until that hook has ended.
  if (input.wait && !caller.inHook)
    node = await (await import('../fork/ready.ts')).untilReady(node);
  const { hint, after } = arrival(made, input.go === true, context);
  const place = plan.inPlace ? 'this pane' : `a new ${node.mode}`;
  const parent = input.fromTitle ? `"${oneLine(input.fromTitle, 40)}"` : made.parentName;
  return {
    json: node,
    text: (style) =>
      [
        `Forked ${style.bold(node.name)} from ${harmless(parent)} into ${place}.`,
        ...made.notes.map(style.dim),
        ...(node.state === 'waiting'
          ? [style.yellow(`It is waiting for you: ${node.detail}`)]
          : []),
        ...(hint ? [hint] : []),
      ].join('\n'),
    after,
  };
}

/** `-` stands for standard input, of which no more is read than a prompt may hold. */
export async function promptOf(
  given: string | undefined,
  { caller }: Context,
): Promise<string | undefined> {
  if (given !== '-' || caller.inHook) return given;
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    // CRLF counts as one byte, and text that is cut here must still be over the limit.
    if ((bytes += chunk.length) > 2 * MOST_PROMPT_BYTES + 8) break;
  }
  return new TextDecoder().decode(Buffer.concat(chunks)).replaceAll('\r\n', '\n');
}

/** A fork that has not been made yet. */
export function plannedNode({ id, name, provider, mode, source, workspace }: ForkPlan): NodeView {
  const parent = source.node?.id ?? source.id;
  return plainView(newNode({ id, name, parent, provider, mode, cwd: workspace.cwd }), 'stopped');
}

export async function describePlan(plan: ForkPlan): Promise<Result<ForkView>> {
  const { name, mode, source, start, workspace, route } = plan;
  const launch =
    workspace.kind === 'worktree'
      ? await (await import('../fork/worktree.ts')).launchIn(plan, workspace)
      : plan.launch;
  const argv = argvOf({ ...plan, launch });
  const rows = [
    [
      'from',
      `${source.node?.name ?? 'main'} (${source.id})${start.turn ? `, turn ${start.turn}` : ''}`,
    ],
    ['place', plan.inPlace ? 'this pane' : `a new ${mode}`],
    ['workspace', `${shortPath(workspace.cwd)} (${workspace.kind})`],
    ['route', route.kind],
    ['command', shellLine(argv)],
  ];
  return {
    json: { ...plannedNode(plan), dry_run: true, turn: start.turn ?? null, workspace, route, argv },
    quotes: true,
    text: () =>
      harmless(
        [
          `Would fork ${name}:`,
          table(rows),
          ...route.notes,
          ...(route.packet ? ['', route.packet] : []),
        ].join('\n'),
      ),
  };
}
