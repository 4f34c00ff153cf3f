import { rmSync } from 'node:fs';
import { unpackedSeed } from '../agents/seeds.ts';
import { convertedPath, wholeFolder } from '../archive/for-fork.ts';
import { importedPath, listHistoryFiles } from '../archive/history-files.ts';
import { copyUnlessDamaged } from '../archive/manifest.ts';
import { changeNotes, readNotes } from '../archive/notes.ts';
import { removeCopies } from '../archive/sharing.ts';
import { loadConfig } from '../config/load.ts';
import { findHistoryFile } from './find-file.ts';
import { clearHits } from './last-hits.ts';
import { discardOlderIndex, withIndex } from './store/database.ts';
import { rowsWhere } from './store/rows.ts';
import { removeConversation } from './store/write.ts';
import { removeGraphs } from './vectors/graph.ts';

export interface Forgotten {
  id: string;
  /** The agent's or smart-fork's own file, which is not ours to remove. */
  original: string | null;
  /** The forks that still hold text they share with it. */
  forks: string[];
}

/** Removes a conversation from archive and index, and keeps it from coming back. */
export async function removeFromSearch(id: string): Promise<Forgotten> {
  const config = loadConfig();
  // One that is forgotten already may have been cut short, so it is done again.
  if (!readNotes().forgotten.has(id) && !unpackedSeed(id)) findHistoryFile(id, config);
  const source = listHistoryFiles(config).get(id);
  // A damaged copy can be forgotten, but not one in a format that we do not know.
  copyUnlessDamaged(id);

  const forks = await withIndex(async (index) => {
    const family = rowsWhere(index, 'family = (SELECT family FROM conversations WHERE id = ?)', id);
    const ids = [id, ...family.filter(({ subagent_of }) => subagent_of === id).map(({ id }) => id)];
    await changeNotes(({ forgotten, labels }) => {
      for (const id of ids) {
        forgotten.add(id);
        labels.delete(id);
      }
    });
    await index.write(async () => {
      await removeCopies(ids);
      for (const id of ids) {
        for (const path of [importedPath(id), convertedPath(id), wholeFolder(id)])
          rmSync(path, { recursive: true, force: true });
        removeConversation(index, id);
      }
      // The graph holds means of its vectors. The worker builds another.
      index.setFact('graph', undefined);
      removeGraphs();
      // Until its segments are merged, FTS5 only marks words as deleted.
      for (const table of ['words', 'lines'])
        index.exec(`INSERT INTO ${table} (${table}) VALUES ('optimize')`);
    });
    index.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
    return family.map(({ id }) => id).filter((id) => !ids.includes(id));
  });
  discardOlderIndex();
  clearHits();
  const isTheirs = source?.origin === 'agent' || source?.origin === 'smart-fork';
  return { id, original: isTheirs ? source.path : null, forks };
}
