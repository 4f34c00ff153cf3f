import { createHash } from 'node:crypto';
import { closeSync, openSync, readlinkSync, readSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { filesUnder, isSameFile } from '../../system/files.ts';
import { foldersAbove, spellingTest, statOf } from '../disk.ts';
import { FILE, LINK } from '../shadow/files.ts';
import type { Blob, Edit } from '../shadow/trees.ts';

/** What is on disk at the paths of some edits. */
export interface Disk {
  /** Whatever is there but a folder. Nothing is, behind a link or under another spelling. */
  entryAt(path: string): Stats | undefined;
  /** Whether the path has exactly that content and mode or, for no blob, no file. */
  holds(path: string, blob: Blob | undefined, options?: { anyMode?: boolean }): boolean;
  /** What keeps a new file from being put there, even once the edits' removals are made. */
  obstacleTo(path: string): string | undefined;
}

export function diskAt(root: string, edits: Edit[]): Disk {
  const ignoresCase = isSameFile(join(root, '.git'), join(root, '.GIT'));
  const isSpelled = ignoresCase ? spellingTest(root) : (): boolean => true;
  const fold = (path: string): string => (ignoresCase ? path.normalize().toLowerCase() : path);
  const leaving = new Set(edits.filter(({ after }) => !after).map(({ path }) => fold(path)));
  const fileAbove = (path: string): string | undefined =>
    foldersAbove(path).findLast((above) => statOf(root, above)?.isDirectory() === false);

  function entryAt(path: string): Stats | undefined {
    const stats = fileAbove(path) ? undefined : statOf(root, path);
    return stats && !stats.isDirectory() && isSpelled(path) ? stats : undefined;
  }
  return {
    entryAt,
    holds(path, blob, { anyMode } = {}) {
      const stats = entryAt(path);
      if (!stats || !blob) return !stats && !blob;
      const mode = stats.isSymbolicLink() ? LINK : stats.isFile() ? FILE | (stats.mode & 0o777) : 0;
      const isLike = anyMode ? mode >> 12 === blob.mode >> 12 : mode === blob.mode;
      return isLike && idOf(join(root, path), stats, blob.id.length) === blob.id;
    },
    obstacleTo(path) {
      const place = fileAbove(path) ?? path;
      for (const file of filesUnder(root, place)) if (!leaving.has(fold(file))) return place;
      return undefined;
    },
  };
}

/** The name that git gives the content. */
function idOf(path: string, stats: Stats, digits: number): string {
  const hash = createHash(digits === 40 ? 'sha1' : 'sha256');
  if (stats.isSymbolicLink()) {
    const target = readlinkSync(path, 'buffer');
    return hash.update(`blob ${target.length}\0`).update(target).digest('hex');
  }
  hash.update(`blob ${stats.size}\0`);
  const [file, chunk] = [openSync(path, 'r'), Buffer.allocUnsafe(65_536)];
  try {
    for (let length; (length = readSync(file, chunk)) > 0;) hash.update(chunk.subarray(0, length));
  } finally {
    closeSync(file);
  }
  return hash.digest('hex');
}
