import { accessSync, constants, copyFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing } from '../system/files.ts';
import { dataPath, isWithin } from '../system/paths.ts';
import { isFileAt, isLinkedFolder, statOf } from './disk.ts';
import type { Repository } from './repository.ts';
import { fields, git, withScratchFile } from './run.ts';

/** A folder's working files at one moment. */
export interface Capture {
  /** The git tree that holds them. */
  tree: string;
  /** The size of the files that git did not have yet. */
  bytes: number;
  /** Not in the tree: nested repositories, and files that are unreadable or past `newBytes`. */
  leftOut: string[];
  /** Not in the tree either: untracked links to folders outside the repository. */
  links: string[];
  /** The tree also has files that a sparse checkout leaves off the disk. */
  sparse: boolean;
}

export interface CaptureOptions {
  /** Trees whose files count even where git now ignores them, lest they pass for deleted. */
  known?: string[];
  /** The most that untracked files may add. The largest are left out first. */
  newBytes?: number;
}

/**
 * Writes the tracked and untracked files, as they are on disk, into git's object store. The work
 * is done on a copy of the index, so nothing that the user sees in git changes.
 */
export function captureFiles(
  repository: Repository,
  { known = [], newBytes = Infinity }: CaptureOptions = {},
): Promise<Capture> {
  const { root } = repository;
  return withScratchFile(async (index) => {
    copyIndex(join(repository.gitDir, 'index'), index);
    const update = async (flags: string[], paths: string[]): Promise<unknown> =>
      paths.length > 0 && git(root, ['update-index', ...flags, '-z', '--stdin'], { index, paths });
    const add = (paths: string[]): Promise<unknown> =>
      update(['--add', '--remove', '--replace'], paths);
    const writeTree = (): Promise<string> => git(root, ['write-tree'], { index });

    const { removed, changed, untracked, sparse } = await survey(root, index);
    const { taken, ...rest } = choose(root, changed, untracked, newBytes);
    await update(['--force-remove'], removed);
    await add(taken);
    let tree = await writeTree();

    const hidden = await stillOnDisk(root, known, tree);
    if (hidden.length > 0) tree = await add(hidden).then(writeTree);
    return { tree, sparse, ...rest };
  });
}

// git reads again every file that is as new as its index, so the copy must not seem newer.
function copyIndex(from: string, to: string): void {
  unlessMissing(() => {
    const seconds = Math.floor(statSync(from).mtimeMs / 1000);
    copyFileSync(from, to);
    utimesSync(to, seconds, seconds);
  });
}

interface Survey {
  removed: string[];
  changed: string[];
  untracked: string[];
  sparse: boolean;
}

async function survey(root: string, index: string): Promise<Survey> {
  const [differences, listing] = await Promise.all([
    git(root, ['diff-files', '-z', '--name-status', '--ignore-submodules=all'], { index }),
    git(root, ['ls-files', '-z', '-v', '--cached', '--others', '--exclude-standard'], { index }),
  ]);
  const found: Survey = { removed: [], changed: [], untracked: [], sparse: false };
  for (const [, status, path] of differences.matchAll(/(\w)\0([^\0]+)\0/g)) {
    found[status === 'D' ? 'removed' : 'changed'].push(path!);
  }
  // git does not look at files marked assume-unchanged (h) or skip-worktree (S), so add them anew.
  for (const [, tag, path] of `\0${listing}`.matchAll(/\0([?hSs]) ([^\0]+)/g)) {
    if (tag === '?') found.untracked.push(path!);
    else if (isFileAt(root, path!)) {
      found.removed.push(path!);
      found.changed.push(path!);
    } else if (tag !== 'h') found.sparse = true;
    else if (!statOf(root, path!)) found.removed.push(path!);
  }
  return found;
}

function choose(
  root: string,
  changed: string[],
  untracked: string[],
  room: number,
): Pick<Capture, 'bytes' | 'leftOut' | 'links'> & { taken: string[] } {
  const chosen = {
    taken: [] as string[],
    leftOut: [] as string[],
    links: [] as string[],
    bytes: 0,
  };
  const sized = (path: string): [string, number] => [path, statOf(root, path)?.size ?? 0];
  const offer = (path: string, size: number, fits: boolean): void => {
    if (!fits || !isReadable(root, path)) return void chosen.leftOut.push(path);
    chosen.taken.push(path);
    chosen.bytes += size;
  };

  const data = dataPath();
  for (const [path, size] of untracked.map(sized).sort((a, b) => a[1] - b[1])) {
    // Where the home is a repository, a snapshot would hold all earlier ones.
    if (isWithin(root, data) && isWithin(data, join(root, path))) continue;
    if (isLinkedFolder(root, path)) chosen.links.push(path);
    else offer(path, size, !path.endsWith('/') && chosen.bytes + size <= room);
  }
  for (const [path, size] of changed.map(sized)) offer(path, size, true);
  return chosen;
}

function isReadable(root: string, path: string): boolean {
  const stats = statOf(root, path);
  // A name that is not UTF-8 did not survive decoding. Any other file has just been deleted.
  if (!stats) return !path.includes('\ufffd');
  try {
    if (stats.isFile()) accessSync(join(root, path), constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

async function stillOnDisk(root: string, known: string[], tree: string): Promise<string[]> {
  const lists = await Promise.all(
    [...new Set(known)]
      .filter((other) => other !== tree)
      .map((other) =>
        git(root, ['diff-tree', '-r', '-z', '--name-only', '--diff-filter=D', other, tree]),
      ),
  );
  return lists.flatMap(fields).filter((path) => isFileAt(root, path) && isReadable(root, path));
}
