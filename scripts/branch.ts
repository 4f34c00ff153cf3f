import { defineCommand } from './lib/cli/command.ts';
import { type ForkInput, type ForkView, runFork } from './lib/cli/fork.ts';
import { forkOptionsWithout, NAME, PROMPT } from './lib/cli/options.ts';

export default defineCommand<ForkInput, ForkView>({
  summary: 'Fork the conversation in place',
  details:
    'The fork takes this pane. What ran here goes on out of sight, and checkout or off brings it back.',
  group: 'Fork',
  classic: 'branch',
  arguments: [NAME, PROMPT],
  options: forkOptionsWithout('--mode'),
  examples: ['forkmux branch try-go --from %3', 'forkmux branch redo --at 2'],
  run: (input, context) => runFork({ ...input, inPlace: true, go: true }, context),
});
