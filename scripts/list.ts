import { defineCommand } from './lib/cli/command.ts';
import { FILTER_OPTIONS, type FilterInput, filterOf } from './lib/cli/filters.ts';
import { listConversations } from './lib/search/list.ts';
import type { Listed } from './lib/search/store/rows.ts';
import { oneLine } from './lib/system/text.ts';
import { projectName, shortId } from './lib/ui/hits.ts';
import { table } from './lib/ui/table.ts';
import { age } from './lib/ui/units.ts';

/** A slash command's answer cannot be paged. */
const IN_HOOK = 20;

export default defineCommand<FilterInput & { limit?: number }, Listed[]>({
  summary: 'List the indexed conversations, newest first',
  group: 'Find',
  quotes: true,
  slash: 'list-sessions',
  immediate: true,
  options: [
    ...FILTER_OPTIONS,
    {
      flags: '-n, --limit <count>',
      description: `the most to list (all; ${IN_HOOK} as a slash command)`,
      number: { min: 1 },
    },
  ],
  examples: ['forkmux list --project . --since 1w', 'forkmux list --json'],
  async run(input, { caller, note }) {
    const { conversations, notes } = await listConversations(filterOf(input, caller.cwd));
    notes.forEach((line) => note(line));
    const shown = conversations.slice(0, input.limit ?? (caller.inHook ? IN_HOOK : undefined));
    const hidden = conversations.length - shown.length;
    return {
      json: shown,
      paged: true,
      text(style) {
        if (shown.length === 0) return 'No conversation is indexed that fits.';
        const rows = shown.map((listed) => {
          const { id, updated_at, provider, branch, turns, title, tags, topics } = listed;
          const about =
            tags.length > 0
              ? tags.map((tag) => `#${tag}`).join(' ')
              : topics.slice(0, 3).join(', ');
          const described = `${oneLine(title, 60)}  ${style.dim(oneLine(about, 40))}`;
          return [
            style.dim(shortId(id)),
            age(updated_at),
            provider,
            projectName(listed),
            oneLine(branch ?? '', 20),
            String(turns),
            described,
          ];
        });
        const head = ['ID', 'AGE', 'AGENT', 'PROJECT', 'BRANCH', 'TURNS', 'TITLE'].map(style.bold);
        return (
          table([head, ...rows]) +
          (hidden > 0 ? `\nAnd ${hidden} more, which a higher --limit lists.` : '')
        );
      },
    };
  },
});
