import { existsSync } from 'node:fs';
import { copyFolder, hasIntactCopy } from '../archive/manifest.ts';
import { isExcluded } from '../archive/write.ts';
import { loadConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { unlessLocked } from '../system/lock.ts';
import { cachePath } from '../system/paths.ts';
import { type Index, withIndex } from './store/database.ts';
import { refresh } from './store/refresh.ts';
import type { Row } from './store/rows.ts';
import { enrich, type MaintainOptions } from './vectors/enrich.ts';
import { vectorState } from './vectors/state.ts';

/** Does all that is due: keywords, archive, topics, vectors. Gives how many conversations changed. */
export async function maintain(options: MaintainOptions = {}): Promise<number> {
  const config = loadConfig();
  const { foreground, keyword, onProgress } = options;
  return withIndex(async (index) => {
    if (foreground) await index.unmapped(() => index.check());
    const { changed } = await refresh(index, config, {
      again: lostCopies(index, config),
      onProgress: (done, total) => onProgress?.('reading', done, total),
    });
    if (keyword) return changed;

    const work = (): Promise<void> => enrich(index, config, options);
    while (!(await unlessLocked(cachePath('index', 'vectors'), work, foreground ? 1 : 0))) {
      onProgress?.('waiting', Math.floor(vectorState(index, config.embedding).done * 100), 100);
      if (!foreground) break;
    }
    return changed;
  });
}

type Kept = Pick<Row, 'id' | 'cwd' | 'place'>;

/** Picks what failed before, or has lost its copy, though its file has not changed. */
function lostCopies(index: Index, { archive }: Config): (source: { id: string }) => boolean {
  // Under a cap, a copy that is missing may have been removed to make room.
  const shouldHaveCopy = ({ id, cwd, place }: Kept): boolean =>
    archive.enabled &&
    !isExcluded([cwd, place], archive) &&
    (!archive.maxMegabytes || existsSync(copyFolder(id)));
  const rows = index.all<Kept & { problem: string | null; own: number }>(
    `SELECT id, cwd, place, problem, origin = 'agent' AND turns > 0 AS own FROM conversations`,
  );
  const due = rows.filter(
    (row) => row.problem || (row.own && shouldHaveCopy(row) && !hasIntactCopy(row.id)),
  );
  const ids = new Set(due.map(({ id }) => id));
  return ({ id }) => ids.has(id);
}
