import { defineCommand } from './lib/cli/command.ts';
import { ANY_ID, TURN } from './lib/cli/options.ts';
import { type HistoryPage, parseTurns, readHistory } from './lib/history/dialogue.ts';
import { readLiveTree } from './lib/live/live-tree.ts';
import { findReadable } from './lib/resolve/resolve.ts';
import { describePage } from './lib/ui/dialogue.ts';

export default defineCommand<
  { id: string; offset?: number; limit?: number; tools?: boolean; turn?: string | number },
  HistoryPage
>({
  summary: "Page through a conversation's messages",
  details: "Each message is shown whole, under its turn's number, with its secrets masked.",
  group: 'Carry',
  quotes: true,
  arguments: [ANY_ID],
  options: [
    TURN,
    { flags: '--offset <count>', description: 'skip this many records', number: { min: 0 } },
    {
      flags: '-n, --limit <count>',
      description: 'show at most this many (50)',
      number: { min: 1 },
    },
    { flags: '--tools', description: 'include tool calls and their results' },
  ],
  examples: [
    'forkmux history 3ee1ca7a',
    'forkmux history 3ee1ca7a --turn 3-5',
    'forkmux history try-go --offset 50 --limit 10 --json',
  ],
  async run({ id, turn, ...rest }, { caller }) {
    const options = { ...rest, turns: parseTurns(turn) };
    const page = await readHistory(await findReadable(await readLiveTree(), id, caller), options);
    return { json: page, text: () => describePage(page), paged: true };
  },
});
