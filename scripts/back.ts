import { arrived, type Arrived } from './lib/cli/arrival.ts';
import { defineCommand } from './lib/cli/command.ts';
import { FROM } from './lib/cli/options.ts';
import { goBack } from './lib/navigate/back.ts';

export default defineCommand<{ from?: string }, Arrived>({
  summary: 'Return from a fork of a past conversation',
  details:
    'It goes to where you ran the command to, and each call undoes one more. The fork stays open.',
  group: 'Find',
  immediate: true,
  options: [FROM],
  examples: ['forkmux back', 'forkmux back --from %3'],
  run: async ({ from }, context) => arrived(await goBack(from, context.caller), context),
});
