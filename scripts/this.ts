import { defineCommand } from './lib/cli/command.ts';
import { type ForkInput, type ForkView, runFork } from './lib/cli/fork.ts';
import { FORK_OPTIONS, NAME, PROMPT } from './lib/cli/options.ts';

export default defineCommand<ForkInput, ForkView>({
  summary: 'Fork the conversation and go there',
  details:
    "The fork has the conversation's history, model, effort, permission mode, options and environment.",
  group: 'Fork',
  immediate: true,
  arguments: [NAME, PROMPT],
  options: FORK_OPTIONS,
  examples: ['forkmux this try-go', 'forkmux this redo --at 3 --mode window'],
  run: (input, context) => runFork({ ...input, go: true }, context),
});
