import { arrived, type Arrived } from './lib/cli/arrival.ts';
import { defineCommand } from './lib/cli/command.ts';
import { FROM } from './lib/cli/options.ts';
import { goToParent } from './lib/navigate/next.ts';

export default defineCommand<{ from?: string }, Arrived>({
  summary: "Go to this fork's parent and leave the fork open",
  group: 'Fork',
  options: [FROM],
  examples: ['forkmux parent', 'forkmux parent --from %3'],
  run: async ({ from }, context) => arrived(await goToParent(from, context.caller), context),
});
