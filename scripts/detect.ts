import { type Command, defineCommand } from './lib/cli/command.ts';
import { FILTER_OPTIONS, type FilterInput, filterOf, hitChoices } from './lib/cli/filters.ts';
import { indexProgress } from './lib/cli/index-progress.ts';
import { FROM } from './lib/cli/options.ts';
import { runnerOf } from './lib/cli/run.ts';
import { detect } from './lib/search/detect.ts';
import { rememberHits } from './lib/search/last-hits.ts';
import type { Hit } from './lib/search/query/rank.ts';
import { UsageError } from './lib/system/errors.ts';
import { hitsText } from './lib/ui/hits.ts';

export interface DetectInput extends FilterInput {
  query?: string;
  all?: boolean;
  limit?: number;
  threshold?: number;
  keyword?: boolean;
  file?: string;
  from?: string;
}

export default defineCommand<DetectInput, Hit[]>({
  summary: 'Find past conversations by keyword and meaning',
  details:
    "It looks in every project, Claude Code's and Codex's, and favours the current one. With no query it uses this conversation's last turns. On a terminal, pick a hit to fork it.",
  group: 'Find',
  immediate: true,
  quotes: true,
  aliases: ['search'],
  arguments: [{ usage: '[query]', description: 'what it was about, in plain words', text: true }],
  options: [
    { flags: '-q, --query <text>', description: 'the query, as an option' },
    ...FILTER_OPTIONS,
    {
      flags: '--file <path>',
      description: 'only those that changed this file, or one in this folder',
      complete: 'file',
    },
    { flags: '-a, --all', description: 'every project, with none favoured' },
    {
      flags: '-n, --limit <count>',
      description: 'the most hits (5)',
      number: { min: 1, max: 200 },
    },
    {
      flags: '--threshold <score>',
      description: 'the least score of a hit',
      number: { min: 0, max: 1, fraction: true },
    },
    { flags: '--keyword', description: 'leave vectors out' },
    FROM,
  ],
  examples: [
    'forkmux detect that flaky websocket test',
    'forkmux detect ECONNRESET --project . --since 2w --keyword',
    'forkmux detect --file src/auth.ts',
    'forkmux detect --json',
  ],
  async run(input, context) {
    const { caller, interactive, note, say } = context;
    const { query, all, limit, threshold, keyword, file } = input;
    if (query !== undefined && input.from !== undefined) {
      throw new UsageError('--from stands in for a query. Give one or the other.');
    }
    const progress = indexProgress(context);
    const options = {
      ...filterOf(all ? { ...input, project: undefined } : input, caller.cwd),
      ...(all && { favour: false }),
      file,
      ...{ limit, threshold, keyword, asker: caller.inHook ? undefined : caller.conversation?.id },
      onProgress: (done: number, total: number) => progress.show('reading', done, total),
    };
    const { hits, notes } = await (
      query?.trim() || (file !== undefined && input.from === undefined)
        ? detect(query ?? '', options)
        : (await import('./lib/search/related.ts')).detectRelated(
            await (await import('./lib/resolve/resolve.ts')).findId(input.from, caller),
            options,
          )
    ).finally(progress.end);
    notes.forEach((line) => note(line));
    rememberHits(hits, caller);

    const hint = say(
      '\n\nforkmux to N forks one, forkmux read N shows its passage, and forkmux attach N brings that here.',
    );
    return {
      json: hits,
      text: (style) =>
        hits.length > 0
          ? hitsText(hits, style) + (interactive ? '' : hint)
          : 'No conversation matches.',
      choices: (style) => hitChoices(hits, style),
      async after() {
        if (!interactive || hits.length === 0) return;
        const hit = await (await import('./lib/ui/questions.ts')).pickHit(hits);
        if (hit)
          await runnerOf('to', (await import('./to.ts')).default as Command<unknown>).main([
            String(hits.indexOf(hit) + 1),
          ]);
      },
    };
  },
});
