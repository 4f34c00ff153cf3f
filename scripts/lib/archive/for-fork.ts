import { agentOf } from '../agents/registry.ts';
import type { Transcript } from '../conversation/model.ts';
import { cachePath } from '../system/paths.ts';
import type { HistoryFile } from './history-files.ts';
import { loadHistoryFile } from './load.ts';

export const convertedPath = (id: string): string => cachePath('seeds', `${id}.jsonl`);

/**
 * A transcript to fork from. One that no agent wrote is converted for the default agent. The file
 * may be gzip, which the readers take.
 */
export async function transcriptToFork(
  source: HistoryFile,
): Promise<{ transcript: Transcript; cwd: string }> {
  // A damaged copy is found out here, before anything is opened.
  const { conversation, summary: title = conversation.title } = await loadHistoryFile(source);
  const { provider, id, path, cwd } = conversation;
  if (source.origin === 'archive' || source.origin === 'agent')
    return { transcript: { provider, id, path }, cwd: cwd ?? '' };

  const now = new Date().toISOString();
  const turns = conversation.turns.map(({ timestamp, entries }) => ({
    timestamp: timestamp || now,
    entries,
  }));
  agentOf(provider).write({ id, cwd: cwd ?? process.cwd(), title, turns }, convertedPath(id));
  return { transcript: { provider, id, path: convertedPath(id) }, cwd: cwd ?? '' };
}
