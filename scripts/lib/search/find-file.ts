import {
  type HistoryFile,
  historyFileAt,
  listHistoryFiles,
  storedFiles,
} from '../archive/history-files.ts';
import { readNotes } from '../archive/notes.ts';
import { loadConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import type { Transcript } from '../conversation/model.ts';
import { ForkmuxError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import { Index, indexExists } from './store/database.ts';
import { isDamage } from './store/errors.ts';

/** The file that a conversation is indexed from. */
export function findHistoryFile(id: string, config: Config = loadConfig()): HistoryFile {
  const file = listHistoryFiles(config).get(id) ?? indexedFiles().find((file) => file.id === id);
  if (file && !readNotes().forgotten.has(id)) return file;
  throw new ForkmuxError(
    'unknown_id',
    `No conversation has the id "${oneLine(id)}" and a history, or it was forgotten. forkmux list shows the ids.`,
  );
}

/**
 * The conversations that their agent may not list: archived, imported, smart-fork's, or in another
 * of its config folders. Of two files with one id, the first counts.
 */
export function unlistedFiles(): HistoryFile[] {
  const { forgotten } = readNotes();
  return [...storedFiles(loadConfig()), ...indexedFiles()].filter(({ id }) => !forgotten.has(id));
}

/** The transcripts in the index that still exist, whichever config folder they are in. */
function indexedFiles(): HistoryFile[] {
  const sql = `SELECT id, provider, path FROM conversations WHERE origin = 'agent'`;
  return rowsIfIndexed<Transcript>(sql).flatMap(({ id, provider, path }) => {
    const source = historyFileAt(id, 'agent', path);
    return source ? { ...source, provider } : [];
  });
}

/** What the index has from a folder of a project and from the same in its worktrees, even removed ones. */
export const indexedAt = (place: string): { id: string; cwd: string; title: string }[] =>
  rowsIfIndexed(
    'SELECT id, cwd, title FROM conversations WHERE coalesce(place, cwd) = ? AND turns > 0',
    place,
  );

function rowsIfIndexed<T>(sql: string, ...values: string[]): T[] {
  if (!indexExists()) return [];
  let index: Index | undefined;
  try {
    index = new Index();
    return index.all<T>(sql, ...values);
  } catch (error) {
    if (isDamage(error)) return [];
    throw error;
  } finally {
    index?.close();
  }
}
