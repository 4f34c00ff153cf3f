import { createHash } from 'node:crypto';
import { importedPath } from '../archive/history-files.ts';
import { changeNotes } from '../archive/notes.ts';
import { IMPORTED_VERSION, readSession } from '../archive/smart-fork/session.ts';
import { loadConfig } from '../config/load.ts';
import { ForkmuxError } from '../system/errors.ts';
import { saveJson } from '../system/files.ts';
import { findHistoryFile } from './find-file.ts';
import { withIndex } from './store/database.ts';
import { refresh } from './store/refresh.ts';
import { type Listed, listedOf, rowsWhere } from './store/rows.ts';

export interface LabelOptions {
  /** Replaces the title. An empty one removes the summary. */
  summary?: string;
  /** Replaces the tags. */
  tags?: string[];
}

/** Indexes one conversation now, with the summary and tags that it is to be found by. */
export async function indexConversation(
  id: string,
  { summary, tags }: LabelOptions = {},
): Promise<Listed> {
  const config = loadConfig();
  const { path } = findHistoryFile(id, config);
  if (summary !== undefined || tags) {
    await changeNotes(({ labels }) => {
      const before = labels.get(id);
      const updated_at = new Date().toISOString();
      labels.set(id, {
        summary: summary ?? before?.summary,
        tags: tags ?? before?.tags,
        updated_at,
      });
    });
  }
  return withIndex(async (index) => {
    const isIt = (source: { id: string }): boolean => source.id === id;
    await refresh(index, config, { only: isIt, again: isIt });
    const problem = index.value<string>('SELECT problem FROM conversations WHERE id = ?', id);
    const [row] = rowsWhere(index, 'id = ?', id);
    if (row && !problem) return listedOf(row);
    throw new ForkmuxError(
      'unreadable',
      problem ?? `${path} has no turns yet. Index it after the first reply.`,
    );
  });
}

/** Keeps and indexes a file of smart-fork's turns. The same file again is the same conversation. */
export async function importConversation(
  file: string,
  { cwd, ...labels }: LabelOptions & { cwd: string },
): Promise<Listed> {
  const session = readSession(file);
  if (session.conversationHistory.length === 0) {
    throw new ForkmuxError(
      'bad_conversation',
      `${file} has no turns. Give a list with at least one.`,
    );
  }
  const projectPath = session.projectPath ?? cwd;
  // Never the file's own id: an export would then take the place of what it was made from.
  const id = createHash('sha256')
    .update(JSON.stringify([projectPath, session.conversationHistory]))
    .digest('hex')
    .replace(/(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
  await changeNotes(({ forgotten }) => forgotten.delete(id));
  saveJson(importedPath(id), { ...session, version: IMPORTED_VERSION, id, projectPath });
  return indexConversation(id, labels);
}
