import { existsSync } from 'node:fs';
import { readNotes } from './lib/archive/notes.ts';
import { defineCommand } from './lib/cli/command.ts';
import { loadConfig } from './lib/config/load.ts';
import { checkpointStore } from './lib/git/checkpoints.ts';
import { forget } from './lib/history/forget.ts';
import { findId } from './lib/resolve/resolve.ts';
import type { Forgotten } from './lib/search/forget.ts';
import { isHitNumber } from './lib/search/last-hits.ts';
import { UsageError } from './lib/system/errors.ts';
import { shortPath } from './lib/system/paths.ts';
import { harmless, plural } from './lib/system/text.ts';

export default defineCommand<{ id: string }, Forgotten>({
  summary: 'Remove a conversation from archive and index for good',
  details: "The agent's own transcript stays, and is never indexed again.",
  group: 'Find',
  arguments: [
    {
      usage: '<id>',
      description: "the conversation's id, its start, or a fork's name",
      complete: 'node',
    },
  ],
  examples: ['forkmux forget 3f2a91c0'],
  async run(input, { caller, note }) {
    if (isHitNumber(input.id)) {
      throw new UsageError(
        `forget cannot be undone, so it takes an id and not the number ${input.id}. Each hit shows its id.`,
      );
    }
    // Once forgotten, it is known nowhere else.
    const isKnown = readNotes().forgotten.has(input.id);
    const { remnants, ...forgotten } = await forget(
      isKnown ? input.id : await findId(input.id, caller),
    );
    for (const { path, reason } of remnants)
      note(`Its text stays in ${shortPath(path)}: ${reason}.`);
    const { id, original, forks } = forgotten;
    if (existsSync(checkpointStore(id).path)) {
      note(
        `Its checkpoints hold the project's files and nothing that was said. They stay for ${plural(loadConfig().checkpoints.days, 'day')} after each turn, so that its forks can still be rewound.`,
      );
    }
    const lines = [
      `Forgot ${id}.`,
      original && `Its own file is untouched: ${shortPath(original)}`,
      forks.length > 0 &&
        `These forks keep the turns that they share with it:\n  ${forks.join('\n  ')}`,
    ];
    return { json: forgotten, text: () => harmless(lines.filter(Boolean).join('\n')) };
  },
});
