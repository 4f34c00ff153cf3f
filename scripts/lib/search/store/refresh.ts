import { existsSync } from 'node:fs';
import { archivePolicy, type HistoryFile, listHistoryFiles } from '../../archive/history-files.ts';
import { readNotes } from '../../archive/notes.ts';
import type { Config } from '../../config/schema.ts';
import type { IndexChanges, Refreshed, RefreshOptions } from './changes.ts';
import type { Index } from './database.ts';
import { startMark } from './unchanged.ts';

/** Brings the keyword index and the archive up to date with the files, newest first. */
export async function refresh(
  index: Index,
  config: Config,
  options: RefreshOptions = {},
): Promise<Refreshed> {
  const markUpToDate = startMark(index, config);
  const changes = changesIn(index, config, options);
  const result =
    changes.stale.length + changes.gone.length > 0
      ? await index.unmapped(async () =>
          (await import('./changes.ts')).indexChanges(index, changes, config, options),
        )
      : { changed: 0, left: 0 };
  if (result.left === 0 && !options.only) markUpToDate();
  return result;
}

type Known = [id: string, stamp: string, original: string | null];

function changesIn(index: Index, config: Config, { again, only }: RefreshOptions): IndexChanges {
  const known = index.json<Known[]>(
    `SELECT json_group_array(json_array(id, stamp, iif(origin = 'agent', path, NULL)))
     FROM conversations`,
  );
  const sources = listHistoryFiles(config);
  const { forgotten, labels } = readNotes();
  for (const id of forgotten) sources.delete(id);

  const stamps = new Map<string, string>();
  const elsewhere = new Set<string>();
  for (const [id, stamp, original] of known) {
    // It is in another config folder of its agent, whose own turns keep it up to date.
    const isElsewhere = original && sources.get(id)?.origin !== 'agent' && existsSync(original);
    if (isElsewhere && !forgotten.has(id)) elsewhere.add(id);
    else stamps.set(id, stamp);
  }

  const policy = archivePolicy(config);
  const stale: HistoryFile[] = [];
  for (const source of sources.values()) {
    const label = labels.get(source.id);
    source.stamp += ` ${policy} ${label ? JSON.stringify(label) : ''}`;
    const differs = stamps.get(source.id) !== source.stamp && !elsewhere.has(source.id);
    if ((differs || again?.(source)) && (only?.(source) ?? true)) stale.push(source);
    stamps.delete(source.id);
  }
  return { stale: stale.sort((a, b) => b.changedAt - a.changedAt), gone: [...stamps.keys()] };
}
