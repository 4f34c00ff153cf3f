import { defineCommand } from './lib/cli/command.ts';
import { describePlan, type ForkView, promptOf } from './lib/cli/fork.ts';
import { forkOptionsWithout, timeoutOption } from './lib/cli/options.ts';
import { MOST_FORKS } from './lib/explore/approaches.ts';
import { compare } from './lib/explore/compare.ts';
import {
  type Explorer,
  type ExploreRequest,
  planExploring,
  startExploring,
} from './lib/explore/explore.ts';
import type { ComparisonRow } from './lib/explore/rows.ts';
import { harmless, oneLine, plural } from './lib/system/text.ts';
import { attachCommand } from './lib/tmux/run.ts';

import { comparisonText } from './lib/ui/comparison.ts';
import type { Style } from './lib/ui/style.ts';
import { table } from './lib/ui/table.ts';
import { folderOf } from './lib/ui/tree.ts';

export default defineCommand<
  ExploreRequest & { wait?: boolean; dryRun?: boolean },
  (ForkView & Partial<ComparisonRow>)[]
>({
  summary: 'Try several approaches to a task side by side',
  details:
    'Each fork gets a worktree, the task and a brief of its own: conservative, balanced, ambitious, or yours. tmux tells you when all are done. Then compare them, and pick one.',
  group: 'Code',
  slash: 'explore',
  immediate: true,
  arguments: [{ usage: '<task>', description: 'what to do; - reads standard input', text: true }],
  options: [
    {
      flags: '-n, --count <count>',
      description: 'how many forks (exploreParallelism, 3)',
      number: { min: 1, max: MOST_FORKS },
    },
    { flags: '--approach <text>', description: 'a brief of your own; repeat it', repeat: true },
    { flags: '--check <command>', description: 'run this in each worktree when its fork finishes' },
    timeoutOption('stop waiting for a fork, and end a check, after this long'),
    { flags: '--wait', description: 'wait for them all, and compare them' },
    { flags: '--agent <agents>', description: 'claude, codex, or claude,codex to race both' },
    { flags: '--name <stem>', description: "what the forks' names start with (explore)" },
    ...forkOptionsWithout('--prompt', '--agent', '--route', '--budget', '--wait'),
  ],
  examples: [
    'forkmux explore "add a cache layer" --check "npm test"',
    'forkmux explore "speed up the parser" --approach "a lookup table" --approach "SIMD" --wait',
    'forkmux explore "fix the flaky test" --agent claude,codex --timeout 900 --wait --json',
  ],
  async run(input, context) {
    const { caller, note } = context;
    const task = (await promptOf(input.task, context)) ?? '';
    const planned = await planExploring({ ...input, task }, caller);
    if (input.dryRun) {
      const plans = await Promise.all(planned.forks.map(({ plan }) => describePlan(plan)));
      return {
        json: plans.map(({ json }) => json),
        text: (style) => plans.map(({ text }) => text(style)).join('\n\n'),
      };
    }

    const forks = await startExploring(planned);
    const isInTmux = planned.forks[0]!.plan.beside !== undefined;
    // Forks made in a hook take no input until that hook has ended.
    if (input.wait && !caller.inHook) {
      if (context.interactive) note(startedText(forks, isInTmux, context.style));
      const standings = await compare(
        { names: forks.map(({ node }) => node.id), wait: true },
        caller,
      );
      return { json: standings, text: (style) => comparisonText(standings, style) };
    }

    return {
      json: forks.map(({ node, approach }) => ({ ...node, approach })),
      text: (style) =>
        `${startedText(forks, isInTmux, style)}\ntmux will say when all are done.\nforkmux compare shows how they stand, and forkmux pick NAME keeps one.`,
    };
  },
});

function startedText(forks: Explorer[], isInTmux: boolean, style: Style): string {
  const rows = forks.map(({ node: { name, provider, cwd }, approach }) => [
    `  ${style.bold(name)}`,
    ...(forks.some(({ node }) => node.provider !== provider) ? [provider] : []),
    oneLine(approach, 40),
    style.dim(harmless(folderOf(cwd))),
  ]);
  // The table already says where each one works.
  const notes = forks.flatMap(({ notes }) =>
    notes.filter((note) => !note.startsWith('It works in')),
  );
  return [
    `Started ${plural(forks.length, 'fork')} of ${harmless(forks[0]!.parentName)}:`,
    table(rows),
    ...[...new Set(notes)].map(style.dim),
    ...(isInTmux ? [] : [`Watch them with: ${attachCommand(forks[0]!.pane)}`]),
  ].join('\n');
}
