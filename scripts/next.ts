import { arrived, type Arrived } from './lib/cli/arrival.ts';
import { defineCommand } from './lib/cli/command.ts';
import { FROM } from './lib/cli/options.ts';
import { goToNext } from './lib/navigate/next.ts';

export default defineCommand<{ from?: string }, Arrived>({
  summary: 'Go to the next conversation that waits for you',
  details: 'One with a question comes before one that has finished.',
  group: 'Fork',
  options: [FROM],
  examples: ['forkmux next', 'forkmux next --from %3'],
  run: async ({ from }, context) => arrived(await goToNext(from, context.caller), context),
});
