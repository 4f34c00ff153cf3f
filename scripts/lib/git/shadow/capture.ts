import { existsSync, rmSync, type Stats } from 'node:fs';
import { loadConfig } from '../../config/load.ts';
import { bestEffort } from '../../system/errors.ts';
import { makeFolder, parseJson, readText, replaceFile } from '../../system/files.ts';
import { isBefore } from '../../system/programs.ts';
import { changeTimeOf, foldersAbove, isFileAt, statOf } from '../disk.ts';
import { type Repository, repositoryKey } from '../repository.ts';
import { fields, git } from '../run.ts';
import { withEdits } from './edits.ts';
import { type Files, type Notes, notesOf, saveNotes, setMode, unseenFor } from './files.ts';
import { type Scan, scan } from './scan.ts';
import { makeShadow, shadowOf, shadowPath, withShadow } from './shadow.ts';

/** git tells times apart by the second, so it can miss a change this soon after another. */
const SETTLED_MS = 2000;
/** From this many, new files go into one pack rather than a file each. */
const MANY_FILES = 500;

export interface Capture extends Files {
  /** Nothing in it changed later than this, in milliseconds since the epoch. */
  changedAt: number;
  head?: string;
}

/** What the shadow keeps of each folder, beside an index. It can always be made again. */
export interface FolderState {
  root: string;
  /** Absent while the index is being changed. */
  tree?: string;
  notes: string;
  head?: string;
  changedAt: number;
  unsettled: string[] | true;
}

const statePath = (common: string, root: string, ending = 'json'): string =>
  shadowPath(common, 'folders', `${repositoryKey(root)}.${ending}`);

/**
 * Records a folder's tracked and untracked files in its shadow, but for large ones. It reads only
 * those that have changed, and nothing in the user's repository changes.
 */
export const captureFiles = (repository: Repository): Promise<Capture> =>
  withShadow(shadowPath(repository.common), () => captureLocked(repository));

/** The same, inside `withShadow`. */
export async function captureLocked(repository: Repository): Promise<Capture> {
  const { common, root } = repository;
  await makeShadow(common);
  const index = statePath(common, root, 'index');
  const state = readState(common, root);
  if (!state) rmSync(index, { force: true });
  const old = state && notesOf({ common, notes: state.notes });
  const started = Date.now();
  const { found, fresh, dropped, unseen } = await scan(repository, {
    index,
    unseen: old?.unseen ?? new Map(),
    unsettled: state?.tree ? state.unsettled : true,
  });
  for (const path of tooLarge({ found, fresh }, old)) {
    found.delete(path);
    unseen.set(path, 'large');
    if (!fresh.has(path)) dropped.push(path);
  }

  const umask = old?.umask ?? umaskOf(common, found);
  const notes = { umask, modes: new Map(old?.modes), unseen };
  for (const path of dropped) setMode(notes, path, undefined);
  for (const [path, { mode }] of found) setMode(notes, path, mode);
  for (const folder of new Set([...found.keys(), ...dropped].flatMap(foldersAbove)))
    setMode(notes, `${folder}/`, bestEffort(() => statOf(root, folder))?.mode);

  const next: FolderState = {
    changedAt: 0,
    ...state,
    root,
    head: repository.head,
    notes: saveNotes(common, notes),
    unsettled: [],
  };
  if (found.size > 0 || dropped.length > 0 || !state?.tree) {
    if (state) saveState(common, { ...state, tree: undefined });
    next.tree = await updateIndex(repository, index, [...found.keys()], dropped);
    const unsettled: string[] = (next.unsettled = []);
    for (const path of [...found.keys(), ...dropped]) {
      const time = changeTimeOf(root, path);
      next.changedAt = Math.max(next.changedAt, time);
      if (found.has(path) && time > started - SETTLED_MS) unsettled.push(path);
    }
  }
  if (JSON.stringify(next) !== JSON.stringify(state)) saveState(common, next);
  return { common, tree: next.tree!, notes: next.notes, changedAt: next.changedAt };
}

/** With the large files too, the smallest first, as far as `bytes` allows. */
export async function captureWhole(repository: Repository, bytes = Infinity): Promise<Files> {
  const files = await captureFiles(repository);
  const sized = unseenFor(files, 'large')
    .map((path) => [path, statOf(repository.root, path)?.size ?? 0] as const)
    .sort((a, b) => a[1] - b[1]);
  const fitting = sized.filter(([, size]) => (bytes -= size) >= 0).map(([path]) => path);
  return withUnseen(repository, files, fitting);
}

/** Adds files that a capture passed over, as they are on disk. Their own index spares reading them again. */
export async function withUnseen(
  { common, root }: Repository,
  files: Files,
  paths: string[],
): Promise<Files> {
  const present = new Set(paths.filter((path) => isFileAt(root, path)));
  if (present.size === 0) return withEdits(files, []);
  const [shadow, index] = [shadowOf(common, root), statePath(common, root, 'more')];
  const listing = await withShadow(shadowPath(common), async () => {
    rmSync(`${index}.lock`, { force: true });
    await git(shadow, [...UPDATE, '--add', '--replace', '--stdin'], { index, paths: [...present] });
    return fields(await git(shadow, ['ls-files', '-z', '--stage'], { index }));
  });
  const edits = listing.flatMap((line) => {
    const [, id, path] = line.match(/^\d+ (\w+) \d\t(.*)$/s)!;
    const stats = present.has(path!) && statOf(root, path!);
    const mode = stats && (stats.isFile() ? stats.mode : stats.mode & ~0o7777);
    return mode ? { path: path!, after: { id: id!, mode } } : [];
  });
  return withEdits(files, edits);
}

/** Writes the files into an empty folder. Gives the index that then describes it. */
export async function checkOut(files: Files, root: string): Promise<string> {
  const { common, tree, notes } = files;
  const index = statePath(common, root, 'index');
  forgetFolder(common, root);
  makeFolder(shadowPath(common, 'folders'));
  const { umask } = notesOf(files);
  const args = ['-c', 'checkout.workers=0', 'read-tree', '--reset', '-u', tree];
  await git(shadowOf(common, root), args, { index, umask });
  saveState(common, { root, tree, notes, changedAt: Date.now(), unsettled: true });
  return index;
}

/** The files that a folder had when it was last looked at. */
export function lastCapture(common: string, root: string): Capture | undefined {
  const { tree, notes, changedAt, head } = readState(common, root) ?? {};
  return tree ? { common, tree, notes: notes!, changedAt: changedAt!, head } : undefined;
}

export function forgetFolder(common: string, root: string): void {
  for (const ending of ['json', 'index', 'index.lock', 'more'])
    rmSync(statePath(common, root, ending), { force: true });
}

function readState(common: string, root: string): FolderState | undefined {
  const state = parseJson<FolderState>(readText(statePath(common, root)));
  const isWhole = state?.root === root && existsSync(shadowPath(common, 'notes', state.notes));
  return isWhole ? state : undefined;
}

const saveState = (common: string, state: FolderState): void =>
  replaceFile(statePath(common, state.root), JSON.stringify(state));

const UPDATE = ['update-index', '-z'];

async function updateIndex(
  { common, root }: Repository,
  index: string,
  paths: string[],
  dropped: string[],
): Promise<string> {
  const shadow = shadowOf(common, root);
  makeFolder(shadowPath(common, 'folders'));
  // The shadow's lock is ours, so whoever made this one is dead.
  rmSync(`${index}.lock`, { force: true });
  if (dropped.length > 0)
    await git(shadow, [...UPDATE, '--force-remove', '--stdin'], { index, paths: dropped });
  const packing =
    paths.length >= MANY_FILES && (await canPackAsItAdds())
      ? ['-c', 'core.bigFileThreshold=1']
      : [];
  const add = [...packing, ...UPDATE, '--add', '--remove', '--replace', '--stdin'];
  if (paths.length > 0) await git(shadow, add, { index, paths });
  return git(shadow, ['write-tree'], { index });
}

/** An older git would make a pack of each file. */
const canPackAsItAdds = async (): Promise<boolean> =>
  !isBefore(await git('/', ['version']), 'git version 2.38');

/** Files over the limit, and the largest of a flood of new ones, such as a data set. */
function tooLarge({ found, fresh }: Pick<Scan, 'found' | 'fresh'>, old?: Notes): string[] {
  if (found.size === 0) return [];
  const { maxFileMegabytes, maxMegabytes } = loadConfig().checkpoints;
  const sizeOf = (path: string): number => found.get(path)!.size;
  const isOver = (path: string): boolean => sizeOf(path) > maxFileMegabytes * 1e6;
  const added = [...found.keys()].filter((path) => fresh.has(path) && !isOver(path));
  let room = (maxMegabytes * 1e6) / 2;
  const fits = added.reduce((sum, path) => sum + sizeOf(path), 0) <= room;
  // What was left out before stays out, or each turn would take another share of the flood.
  const excess = (fits ? [] : added)
    .sort((a, b) => sizeOf(a) - sizeOf(b))
    .filter((path) => old?.unseen.get(path) === 'large' || (room -= sizeOf(path)) < 0);
  return [...[...found.keys()].filter(isOver), ...excess];
}

/** One for all folders of a repository, and the one that most of its files have, to keep notes short. */
function umaskOf(common: string, found: Map<string, Stats>): number {
  const path = shadowPath(common, 'umask');
  const kept = parseJson<number>(readText(path));
  if (kept !== undefined) return kept;
  const modes = [...found.values()].map(({ mode }) => mode & 0o666).sort((a, b) => a - b);
  const usual = modes.length < 100 ? undefined : modes[modes.length >> 1]!;
  const umask = usual ? 0o077 & ~(usual | ((usual & 0o444) >> 2)) : process.umask();
  replaceFile(path, String(umask));
  return umask;
}
