import { exportConversation, type ExportedSession } from './lib/archive/export.ts';
import { defineCommand } from './lib/cli/command.ts';
import { ANY_ID } from './lib/cli/options.ts';
import { findId } from './lib/resolve/resolve.ts';
import { findHistoryFile } from './lib/search/find-file.ts';
import { saveFile } from './lib/system/files.ts';
import { shortPath, userPath } from './lib/system/paths.ts';
import { harmless, plural } from './lib/system/text.ts';

const FORMATS = ['json', 'markdown', 'transcript'] as const;

export default defineCommand<
  { id: string; output?: string; format?: (typeof FORMATS)[number] },
  ExportedSession | { id: string; path: string; format: string; turns: number }
>({
  summary: 'Write a conversation as JSON or Markdown',
  details:
    "The JSON has smart-fork's shape, so index --conversation reads it back. transcript is the agent's own file, from the archive if need be. Secrets are not masked.",
  group: 'Find',
  quotes: true,
  arguments: [ANY_ID],
  options: [
    {
      flags: '-o, --output <file>',
      description: 'write to this file, not standard output',
      complete: 'file',
    },
    {
      flags: '-f, --format <format>',
      description: 'json, unless the file ends in .md',
      choices: FORMATS,
    },
  ],
  examples: ['forkmux export 3f2a91c0 -o auth.json', 'forkmux export 3f2a91c0 --format markdown'],
  async run({ id, output, format }, { caller }) {
    const { session, markdown, transcript } = await exportConversation(
      findHistoryFile(await findId(id, caller)),
    );
    format ??= /\.(md|markdown)$/i.test(output ?? '') ? 'markdown' : 'json';
    const own = format === 'transcript' ? await transcript() : undefined;
    const content = (): string =>
      format === 'json'
        ? JSON.stringify(session, null, 2)
        : harmless(own?.toString().trimEnd() ?? markdown());
    if (output === undefined || output === '-') return { json: session, text: content };

    const path = userPath(output, caller.cwd);
    saveFile(path, own ?? `${content()}\n`);
    const turns = session.conversationHistory.length;
    return {
      json: { id: session.id, path, format, turns },
      text: () => `Wrote ${plural(turns, 'turn')} to ${shortPath(path)}.`,
    };
  },
});
