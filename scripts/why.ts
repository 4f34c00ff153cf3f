import { defineCommand } from './lib/cli/command.ts';
import { hitChoices } from './lib/cli/filters.ts';
import { indexProgress } from './lib/cli/index-progress.ts';
import { rememberHits } from './lib/search/last-hits.ts';
import { maskHits, why, type WhyHit } from './lib/search/why/why.ts';
import { oneLine } from './lib/system/text.ts';
import { authorsText } from './lib/ui/authors.ts';

/** Neither a slash command's answer nor what a model reads can be paged. */
const UNPAGED = 8;

export default defineCommand<{ target: string; rev?: string; limit?: number }, WhyHit[]>({
  summary: 'Find the conversation that wrote some code',
  details:
    'Each hit has the turn, its prompt, the reason that the agent gave, and how all that is known. to, read and attach take its number.',
  group: 'Find',
  quotes: true,
  immediate: true,
  arguments: [
    {
      usage: '<target>',
      description: 'FILE, FILE:LINE, FILE:LINE-LINE or a commit',
      complete: 'file',
    },
  ],
  options: [
    { flags: '--rev <commit>', description: 'the file as it is in this commit, not on disk' },
    {
      flags: '-n, --limit <count>',
      description: `the most hits (all; ${UNPAGED} are printed in a conversation)`,
      number: { min: 1 },
    },
  ],
  examples: [
    'forkmux why src/auth.ts:42',
    'forkmux why src/auth.ts --rev v1.2',
    'forkmux why HEAD~2 --json',
  ],
  async run({ target, rev, limit }, context) {
    const { caller, note, say } = context;
    const progress = indexProgress(context);
    const { hits, asked, root, notes } = await why(target, {
      cwd: caller.cwd,
      rev,
      onProgress: (done, total) => progress.show('reading', done, total),
    }).finally(progress.end);
    notes.forEach((line) => note(line));
    // What a model reads goes to its vendor.
    if (caller.conversation && !caller.inHook) await maskHits(hits);
    const json = hits.slice(0, limit);
    rememberHits(
      json.map((hit) => ({ ...hit, author: { folder: root } })),
      caller,
    );

    const shown = limit ?? (caller.conversation ? UNPAGED : hits.length);
    const hint = say(
      'forkmux to N opens an author at that turn, to be asked. forkmux read N shows the turn.',
    );
    return {
      json,
      paged: true,
      choices: (style) => hitChoices(json.slice(0, shown), style),
      text: (style) =>
        hits.length > 0
          ? `${authorsText(hits, { asked, shown }, style)}\n\n${hint}`
          : `No conversation is known to have written ${oneLine(target, 200)}.`,
    };
  },
});
