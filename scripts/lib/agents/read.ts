import type { Conversation, Header, ReadOptions, Transcript } from '../conversation/model.ts';
import { ForkmuxError, messageOf } from '../system/errors.ts';
import type { ListedTranscript } from './agent.ts';
import { agentOf, AGENTS } from './registry.ts';

/** Every conversation of every agent. No file is opened. */
export const listTranscripts = (): ListedTranscript[] =>
  Object.values(AGENTS).flatMap((agent) => agent.transcripts());

/**
 * Reads a transcript, a subagent's log or a copy of either at any path, plain, `.gz` or `.zst`.
 * Bad lines are skipped and counted; a file that cannot be read at all is `unreadable`.
 */
export async function readConversation(
  transcript: Transcript,
  options: ReadOptions = {},
): Promise<Conversation> {
  const agent = agentOf(transcript.provider);
  try {
    return await agent.read(transcript, options);
  } catch (cause) {
    throw new ForkmuxError(
      'unreadable',
      `Cannot read ${transcript.path}: ${messageOf(cause)}. Check that the file is there, whole and yours to read.`,
      { cause },
    );
  }
}

/** What a listing needs, read only as far as the first reply. `model` is that reply's. */
export async function readHeader(transcript: Transcript): Promise<Header> {
  const { provider, id, path, cwd, model, createdAt, forkedFrom, subagentOf, turns } =
    await readConversation(transcript, { openingOnly: true });
  const firstPrompt = turns[0]?.prompt || undefined;
  return { provider, id, path, cwd, model, createdAt, forkedFrom, subagentOf, firstPrompt };
}
