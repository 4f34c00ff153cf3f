import { accessSync, constants, existsSync, readdirSync, type Stats } from 'node:fs';
import { join, relative } from 'node:path';
import { bestEffort } from '../../system/errors.ts';
import { isSameFile, readText, realPath } from '../../system/files.ts';
import { dataPath } from '../../system/paths.ts';
import { pause } from '../../system/wait.ts';
import { foldersAbove, isDraftName, isLinkedFolder, spellingTest, statOf } from '../disk.ts';
import type { Repository } from '../repository.ts';
import { fields, git } from '../run.ts';
import type { Notes, Reason } from './files.ts';
import { shadowOf } from './shadow.ts';
import { pathTest } from './trees.ts';

/** How a folder differs from the shadow's index of it. */
export interface Scan {
  /** The files that are new, or may have changed. */
  found: Map<string, Stats>;
  /** Which of those the index does not have. */
  fresh: Set<string>;
  /** In the index, and gone or no longer to be recorded. */
  dropped: string[];
  unseen: Map<string, Reason>;
}

export interface LastScan {
  index: string;
  unseen: Notes['unseen'];
  /** To be looked at again whatever git says; `true` for every file. */
  unsettled: string[] | true;
}

/** The user's repository says what is ignored, and the shadow what has changed. Neither runs a filter. */
export async function scan(repository: Repository, last: LastScan): Promise<Scan> {
  const { root, common } = repository;
  const ask = async (...args: string[]): Promise<string[]> =>
    fields(await git(shadowOf(common, root), [...args, '-z'], { index: last.index }));
  const [differing, others, ignored, sparse] = await Promise.all([
    ask('diff-files', '--name-status'),
    ask('ls-files', '--others', '--directory'),
    ignoredIn(root),
    offDisk(repository),
  ]);
  let listing: Promise<string[]> | undefined;
  const indexed = (): Promise<string[]> => (listing ??= ask('ls-files'));

  const unseen = new Map<string, Reason>([
    ...sparse.map((path) => [path, 'sparse'] as const),
    ...ignored.map((path) => [path, 'ignored'] as const),
  ]);
  const dropped = new Set(differing.filter((_, at) => at % 2 && differing[at - 1] === 'D'));
  const isOther = pathTest(others);
  const newlyIgnored = ignored.filter((path) => !last.unseen.has(path) && !isOther(path));
  if (newlyIgnored.length > 0)
    for (const path of (await indexed()).filter(pathTest(newlyIgnored))) dropped.add(path);

  // git does not list a folder that has taken the place of a file.
  const replaced = [...dropped].filter((path) => statOf(root, path)?.isDirectory());
  const fresh = await walk(root, [...others, ...replaced.map((path) => `${path}/`)], unseen);
  if (fresh.size > 0 && isSameFile(join(root, '.git'), join(root, '.GIT')))
    for (const path of renamedByCase(root, await indexed(), fresh)) dropped.add(path);

  const again = last.unsettled === true ? await indexed() : last.unsettled;
  const found = new Map<string, Stats>();
  let count = 0;
  for (const path of new Set([...differing.filter((_, at) => at % 2), ...again, ...fresh])) {
    if (dropped.has(path) || unseen.has(path)) continue;
    const stats = bestEffort(() => statOf(root, path));
    if (stats?.isSymbolicLink() || (stats?.isFile() && isReadable(root, path))) {
      found.set(path, stats);
    } else {
      dropped.add(path);
      // A name that is not UTF-8 did not survive decoding.
      if (stats?.isFile() || path.includes('\ufffd')) unseen.set(path, 'unreadable');
    }
    await breathe(++count);
  }
  const links = [...fresh].filter(
    (path) => found.get(path)?.isSymbolicLink() && isLinkedFolder(root, path),
  );
  for (const path of await untrackedAmong(root, links)) {
    found.delete(path);
    unseen.set(path, 'link');
  }
  return { found, fresh, dropped: [...dropped].filter((path) => !fresh.has(path)), unseen };
}

export async function ignoredIn(root: string): Promise<string[]> {
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  // git also lists a folder that only holds ignored files, beside those files.
  return fields(await git(root, args)).filter(
    (path, at, all) => !(path.endsWith('/') && all[at + 1]?.startsWith(path)),
  );
}

/** The files at or below these paths. What it passes over, it adds to `unseen`. */
async function walk(root: string, paths: string[], unseen: Scan['unseen']): Promise<Set<string>> {
  // On macOS, git spells accents in one way and the disk may in another.
  const skipped = new Set([...unseen.keys()].map((path) => path.normalize()));
  const isSkipped = pathTest([...skipped]);
  const ours = `${relative(root, realPath(dataPath()))}/`;
  const files = new Set<string>();
  const queue = paths.filter((path) => !isSkipped(path.normalize().replace(/\/$/, '')));
  for (const [count, path] of queue.entries()) {
    if (skipped.has(path.normalize()) || isDraftName(path) || path.startsWith(ours)) continue;
    if (!path.endsWith('/')) {
      files.add(path);
      continue;
    }
    const entries = bestEffort(() => readdirSync(join(root, path), { withFileTypes: true }));
    if (!entries) unseen.set(path, 'unreadable');
    else if (entries.some(({ name }) => name === '.git'))
      unseen.set(path, isSubmodule(root, path) ? 'submodule' : 'repository');
    else
      for (const entry of entries) queue.push(path + entry.name + (entry.isDirectory() ? '/' : ''));
    await breathe(count + 1);
  }
  return files;
}

const isSubmodule = (root: string, folder: string): boolean =>
  Array.from(
    readText(join(root, '.gitmodules'))?.matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gm) ?? [],
    ([, path]) => `${path}/`,
  ).includes(folder);

/** On a disk that ignores case, the old name of such a file still answers. */
function renamedByCase(root: string, indexed: string[], fresh: Set<string>): string[] {
  const fold = (path: string): string => path.normalize().toLowerCase();
  const folded = new Set([...fresh].map(fold));
  const isSpelled = spellingTest(root);
  return indexed.filter((path) => folded.has(fold(path)) && !isSpelled(path));
}

/** What a sparse checkout leaves out, as the highest folders that are missing. */
async function offDisk({ root, gitDir }: Repository): Promise<string[]> {
  if (!existsSync(join(gitDir, 'info/sparse-checkout'))) return [];
  const there = new Map<string, boolean>();
  const exists = (path: string): boolean =>
    there.get(path) ?? there.set(path, Boolean(statOf(root, path))).get(path)!;
  const missing = fields(await git(root, ['ls-files', '-z', '-t']))
    .filter((line) => line.startsWith('S '))
    .flatMap((line) => {
      const path = line.slice(2);
      const folder = foldersAbove(path).findLast((above) => !exists(above));
      return folder ? `${folder}/` : exists(path) ? [] : path;
    });
  return [...new Set(missing)];
}

async function untrackedAmong(root: string, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const tracked = fields(
    await git(root, ['--literal-pathspecs', 'ls-files', '-z', '--', ...paths]),
  );
  return paths.filter((path) => !tracked.includes(path));
}

const isReadable = (root: string, path: string): boolean =>
  bestEffort(() => accessSync(join(root, path), constants.R_OK) ?? true) ?? false;

/** A lock stays ours only while its timer gets to run. */
const breathe = (count: number): Promise<void> | undefined =>
  count % 5000 === 0 ? pause(0) : undefined;
