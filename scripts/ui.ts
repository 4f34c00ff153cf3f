import { defineCommand } from './lib/cli/command.ts';
import { FROM } from './lib/cli/options.ts';
import { UsageError } from './lib/system/errors.ts';

export default defineCommand<{ from?: string }>({
  summary: 'Browse forks and search all history, full screen',
  details:
    "The tree with live states, beside the selected fork's screen, turns or diff. Typing searches, and ? lists the keys.",
  group: 'Fork',
  options: [FROM],
  examples: ['forkmux ui'],
  async run({ from }, context) {
    if (!context.interactive) {
      throw new UsageError(
        'forkmux ui needs a terminal, and has no JSON. In a script, use forkmux queue or forkmux detect.',
        'no_terminal',
      );
    }
    return (await import('./lib/popup/open.ts')).runPopup(from, context);
  },
});
