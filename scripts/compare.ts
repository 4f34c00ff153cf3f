import { type Context, defineCommand } from './lib/cli/command.ts';
import { FROM, timeoutOption } from './lib/cli/options.ts';
import { compare, type CompareRequest } from './lib/explore/compare.ts';
import type { ComparisonRow } from './lib/explore/rows.ts';
import { columnsOf } from './lib/tmux/panes.ts';
import { comparisonText } from './lib/ui/comparison.ts';

/** A client indents a hook's answer. */
const MARGIN = 10;

export default defineCommand<CompareRequest, ComparisonRow[]>({
  summary: 'Show how the forks of an exploration stand',
  details:
    "Each fork's state, check, changes, tokens, time and closing summary. Their parent's model gets the same with its next prompt.",
  group: 'Code',
  immediate: true,
  quotes: true,
  arguments: [
    {
      usage: '[names...]',
      description: "the forks; by default this conversation's last exploration, or its open forks",
      complete: 'node',
    },
  ],
  options: [
    FROM,
    { flags: '--wait', description: 'first wait until each is done, needs you or has timed out' },
    { flags: '--check <command>', description: "run this in each fork's folder, and wait for it" },
    timeoutOption('the time limit of --wait, or of each fork and its --check'),
  ],
  examples: ['forkmux compare', 'forkmux compare try-go try-rust --check "make test" --json'],
  async run(input, context) {
    const [forks, room] = await Promise.all([compare(input, context.caller), roomFor(context)]);
    return { json: forks, text: (style) => comparisonText(forks, style, room) };
  },
});

/** Undefined in a pipe, and for the mod, which gives every table its room. */
async function roomFor({ caller, interactive }: Context): Promise<number | undefined> {
  if (interactive) return process.stdout.columns || undefined;
  const columns = caller.inHook && !caller.viaMod && caller.pane && (await columnsOf(caller.pane));
  return columns ? columns - MARGIN : undefined;
}
