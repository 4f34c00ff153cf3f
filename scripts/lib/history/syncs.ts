import { readLedger, storedIn, versionOf } from '../git/ledger.ts';
import { readMerges } from '../git/merges.ts';
import type { Repository } from '../git/repository.ts';
import type { StoredFiles } from '../git/shadow/files.ts';
import { inShadow } from '../git/shadow/filters.ts';
import { mergeFiles } from '../git/three-way.ts';
import { realPath } from '../system/files.ts';
import { isWithin } from '../system/paths.ts';

/**
 * Earlier files of a fork, with what its syncs have brought since. Without that, a rewind would be
 * the fork's removal of its parent's work, and a landing would commit it. Undefined with no sync.
 */
export async function withSyncsSince(
  repository: Repository,
  earlier: StoredFiles & { created_at: string },
): Promise<{ files: StoredFiles; conflicts: string[] } | undefined> {
  const ledger = readLedger();
  const syncs = readMerges().flatMap(({ synced, cwd, created_at }) => {
    if (!synced || created_at <= earlier.created_at || !isWithin(repository.root, realPath(cwd)))
      return [];
    const [before, after] = [synced.before, synced.after].map((id) =>
      storedIn(versionOf(ledger, id)),
    );
    return before && after ? { before, after } : [];
  });
  if (syncs.length === 0) return undefined;

  let files = await inShadow(repository, earlier);
  const conflicts: string[] = [];
  for (const sync of syncs) {
    const before = await inShadow(repository, sync.before);
    const merged = await mergeFiles(
      repository,
      before,
      files,
      await inShadow(repository, sync.after),
    );
    files = merged.result;
    conflicts.push(...merged.conflicts);
  }
  return { files, conflicts };
}
