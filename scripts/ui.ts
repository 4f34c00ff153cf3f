import { join } from 'node:path';
import { option } from './lib/agents/arguments.ts';
import { defineCommand } from './lib/cli/command.ts';
import { FROM } from './lib/cli/options.ts';
import { UsageError } from './lib/system/errors.ts';
import { packageRoot } from './lib/system/paths.ts';
import { showPopup } from './lib/tmux/messages.ts';

export default defineCommand<{ from?: string }>({
  summary: 'Browse forks and search all history, full screen',
  details:
    "The tree with live states, beside the selected fork's screen, turns or diff. Typing searches, and ? lists the keys.",
  group: 'Fork',
  immediate: true,
  options: [FROM],
  examples: ['forkmux ui'],
  async run({ from }, context) {
    const { inHook, viaMod, pane } = context.caller;
    const argv = ['ui', ...option('--from', from)];
    if (viaMod) return { json: null, text: () => '', terminal: argv };
    if (inHook && pane) {
      const program = [process.execPath, join(packageRoot, 'dist/forkmux.cjs')];
      await showPopup(pane, ['env', `TMUX_PANE=${pane}`, ...program, ...argv]);
      return { json: null, text: () => '' };
    }
    if (!context.interactive) {
      throw new UsageError(
        'forkmux ui needs a terminal, and has no JSON. In a script, use forkmux tree or forkmux search.',
        'no_terminal',
      );
    }
    return (await import('./lib/popup/open.ts')).runPopup(from, context);
  },
});
