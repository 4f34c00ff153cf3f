import { defineCommand } from './lib/cli/command.ts';
import { type ForkInput, type ForkView, runFork } from './lib/cli/fork.ts';
import { FORK_OPTIONS, NAME, PROMPT } from './lib/cli/options.ts';

export default defineCommand<ForkInput, ForkView>({
  summary: 'Fork the conversation and stay here',
  details:
    "The fork has the conversation's history, model, effort, permission mode, options and environment.",
  group: 'Fork',
  immediate: true,
  arguments: [NAME, PROMPT],
  options: FORK_OPTIONS,
  examples: [
    'forkmux that try-go "rewrite it in Go"',
    'forkmux that docs --from %3 --worktree --wait --json',
    'git diff | forkmux that review --prompt -',
  ],
  run: (input, context) => runFork(input, context),
});
