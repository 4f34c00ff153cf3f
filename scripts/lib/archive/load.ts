import { readConversation } from '../agents/read.ts';
import { agentOf } from '../agents/registry.ts';
import { headlineOf, tellingLine } from '../conversation/headline.ts';
import { conclusionOf, type Conversation, type ReadOptions } from '../conversation/model.ts';
import { codeOf, ForkmuxError, messageOf } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import type { HistoryFile } from './history-files.ts';
import { type Copy, hasIntactCopy, partPath, readCopy, transcriptOf } from './manifest.ts';
import type { Labels } from './notes.ts';
import { conversationFromSession } from './smart-fork/convert.ts';
import { readSession } from './smart-fork/session.ts';

/** A conversation, with the summary and tags that its own file gives it. */
export interface Loaded {
  conversation: Conversation;
  summary?: string;
  tags: string[];
  /** For one that is read from the archive. */
  copy?: Copy;
}

export async function loadHistoryFile(
  { id, origin, provider, path }: HistoryFile,
  options: ReadOptions = {},
): Promise<Loaded> {
  if (origin === 'archive') return readArchived(id, options);
  if (provider) {
    const own = await readConversation({ id, provider, path }, options);
    const isEmptied = own.turns.length === 0 && hasIntactCopy(id);
    return isEmptied ? readArchived(id, options) : { conversation: own, tags: [] };
  }
  const session = readSession(path);
  const conversation = conversationFromSession(session, { id, path });
  return { conversation, summary: session.summary, tags: session.tags };
}

/** What a conversation is called. The user's own words come first. */
export function labelled(
  loaded: Loaded,
  own: Labels | undefined,
  headline = headlineOf(loaded.conversation.turns),
): { title: string; tags: string[]; summary?: string } {
  const { summary = loaded.summary, tags = loaded.tags } = own ?? {};
  const { title, turns, id } = loaded.conversation;
  const opening = (): string | undefined =>
    turns.map((turn) => tellingLine(conclusionOf(turn))).find(Boolean) ??
    turns.find(({ prompt }) => prompt)?.prompt;
  return {
    title: summary || title || oneLine(headline?.text ?? opening() ?? id, 100),
    tags,
    summary,
  };
}

/** The reader cannot tell all from a copy: it is filed elsewhere, and has no list of names. */
async function readArchived(id: string, options: ReadOptions): Promise<Loaded> {
  const copy = readCopy(id);
  if (!copy) throw new ForkmuxError('unknown_id', `${id} has just left the archive.`);
  const read = (): Promise<Conversation> => readConversation(transcriptOf(copy), options);
  const conversation = await read().catch(async (error: Error) => {
    if (codeOf(error) !== 'unreadable') throw error;
    if (await (await import('./pack.ts')).dropTornEnds(copy)) return read();
    throw new ForkmuxError(
      'damaged_file',
      `The archived copy ${transcriptOf(copy).path} is damaged: ${messageOf(error.cause)}. Restore it from a backup, or drop it with forkmux forget ${id}.`,
    );
  });
  const subagents = Object.keys(copy.files)
    .filter((name) => agentOf(copy.provider).isSubagentLog?.(name))
    .map((name) => partPath(id, name));
  return {
    conversation: { ...conversation, cwd: copy.cwd, title: copy.title, subagents },
    tags: [],
    copy,
  };
}
