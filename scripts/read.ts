import { defineCommand } from './lib/cli/command.ts';
import { ANY_ID, TURN } from './lib/cli/options.ts';
import { HOOK_ROOM } from './lib/conversation/inbox.ts';
import { parseTurns, type TurnRange } from './lib/history/dialogue.ts';
import { countMissing, type ReadPassage, readPassage } from './lib/history/passage.ts';
import { readLiveTree } from './lib/live/live-tree.ts';
import { findReadable } from './lib/resolve/resolve.ts';
import { hitBehind } from './lib/search/last-hits.ts';
import { describePassage } from './lib/ui/dialogue.ts';

/** What the lines around the records take. */
const FRAME = 1000;

export default defineCommand<{ id: string; turn?: string | number; tools?: boolean }, ReadPassage>({
  summary: 'Show the passage of a hit, or some turns',
  details:
    'It prints under 10,000 bytes: what matched and the turns beside it, with secrets masked. history shows every message whole.',
  group: 'Find',
  quotes: true,
  immediate: true,
  arguments: [ANY_ID],
  options: [
    TURN,
    { flags: '--tools', description: 'include tool calls and their results, as far as they fit' },
  ],
  examples: ['forkmux read 1', 'forkmux read 3ee1ca7a --turn 3-5'],
  async run({ id, turn, tools }, { caller }) {
    const chosen = parseTurns(turn);
    const found = await findReadable(await readLiveTree(), id, caller);
    const hit = hitBehind(id, found.path && found.id, caller);
    const turns = chosen ?? (hit?.turn ? undefined : [[1, Infinity] as TurnRange]);
    const { within, quote, ...dialogue } = await readPassage(found, { turns, hit, tools });
    const records = within(HOOK_ROOM - FRAME);
    const json = {
      ...dialogue,
      records,
      quote: quote ?? null,
      missing: countMissing(dialogue, records),
    };
    return { json, text: () => describePassage(json), paged: true };
  },
});
