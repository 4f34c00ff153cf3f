import { basename } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { contentOf } from '../agents/jsonl/content.ts';
import type { Entry, Provider } from '../conversation/model.ts';
import { oneLine } from '../system/text.ts';
import type { HistoryFile } from './history-files.ts';
import { labelled, loadHistoryFile } from './load.ts';
import { readNotes } from './notes.ts';
import { sessionTurnOf } from './smart-fork/convert.ts';
import type { SessionTurn } from './smart-fork/session.ts';

/** smart-fork's shape, with times in milliseconds, and the agent beside it. */
export interface ExportedSession {
  id: string;
  provider: Provider;
  projectPath: string;
  projectName: string;
  createdAt: number;
  updatedAt: number;
  summary: string;
  tags: string[];
  conversationHistory: SessionTurn[];
}

export interface Exported {
  session: ExportedSession;
  markdown(): string;
  /** The bytes of the file that it is read from, unpacked. */
  transcript(): Promise<Buffer>;
}

/** A whole conversation, from wherever it is kept. */
export async function exportConversation(source: HistoryFile): Promise<Exported> {
  const loaded = await loadHistoryFile(source);
  const { title, tags } = labelled(loaded, readNotes().labels.get(source.id));
  const { id, provider, cwd = '', createdAt, updatedAt, turns } = loaded.conversation;
  const time = (iso = ''): number => Date.parse(iso) || Math.floor(source.changedAt);
  const session: ExportedSession = {
    id,
    provider,
    projectPath: cwd,
    projectName: basename(cwd),
    createdAt: time(createdAt),
    updatedAt: time(updatedAt),
    summary: title,
    tags,
    conversationHistory: turns.map(sessionTurnOf),
  };
  const facts = Object.entries({
    Id: id,
    Agent: provider,
    Folder: cwd,
    Updated: updatedAt,
    Tags: tags.join(', '),
  });
  const markdown = (): string =>
    [
      `# ${oneLine(title, 200)}`,
      facts.flatMap(([name, value]) => (value ? `- ${name}: ${value}` : [])).join('\n'),
      ...turns.flatMap(({ number, entries }) => [
        `## Turn ${number}`,
        ...entries.map(entryMarkdown),
      ]),
    ].join('\n\n');
  return { session, markdown, transcript: () => buffer(contentOf(loaded.conversation.path)) };
}

function entryMarkdown(entry: Entry): string {
  if (entry.kind === 'tool_result')
    return `**${entry.isError ? 'Error' : 'Result'}**\n\n${fenced(entry.text)}`;
  if (entry.kind !== 'tool_call')
    return `**${entry.kind === 'user' ? 'User' : 'Assistant'}**\n\n${entry.text}`;
  const input =
    typeof entry.input === 'string' ? entry.input : JSON.stringify(entry.input ?? {}, null, 2);
  return `**Tool: ${entry.tool}**\n\n${fenced(input)}`;
}

/** The fence is longer than any in the text. */
function fenced(text: string): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce(
    (most, { length }) => Math.max(most, length),
    2,
  );
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}
