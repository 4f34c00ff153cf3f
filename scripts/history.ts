import { defineCommand } from './lib/cli/command.ts';
import { ANY_ID } from './lib/cli/options.ts';
import { type HistoryPage, readHistory } from './lib/history/dialogue.ts';
import { readLiveTree } from './lib/live/live-tree.ts';
import { findReadable } from './lib/resolve/resolve.ts';
import { describePage } from './lib/ui/dialogue.ts';

export default defineCommand<
  { id: string; offset?: number; limit?: number; tools?: boolean },
  HistoryPage
>({
  summary: "Page through a conversation's messages",
  details: 'Each message is shown whole, with its secrets masked.',
  group: 'Carry',
  arguments: [ANY_ID],
  options: [
    { flags: '--offset <count>', description: 'skip this many records', number: { min: 0 } },
    {
      flags: '-n, --limit <count>',
      description: 'show at most this many (50)',
      number: { min: 1 },
    },
    { flags: '--tools', description: 'include tool calls and their results' },
  ],
  examples: ['forkmux history 3ee1ca7a', 'forkmux history try-go --offset 50 --limit 10 --json'],
  async run({ id, ...options }, { caller }) {
    const page = await readHistory(await findReadable(await readLiveTree(), id, caller), options);
    return { json: page, text: () => describePage(page), paged: true };
  },
});
