import { basename, join } from 'node:path';
import { basePathOf, contentOf } from '../agents/jsonl/content.ts';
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

/** Files that can be copied elsewhere. One that is a delta of another in the archive is made whole. */
export async function standalone<T extends { path: string }>(id: string, parts: T[]): Promise<T[]> {
  const whole: T[] = [];
  for (const part of parts) {
    const path = (await basePathOf(part.path))
      ? join(wholeFolder(id), basename(part.path))
      : part.path;
    if (path !== part.path)
      await (await import('./pack.ts')).pack(() => contentOf(part.path), path);
    whole.push({ ...part, path });
  }
  return whole;
}

export const wholeFolder = (id: string): string => cachePath('seeds', id);
