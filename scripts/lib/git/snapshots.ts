import {
  chmodSync,
  constants,
  copyFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import * as v from 'valibot';
import type { Point, Provider } from '../conversation/model.ts';
import { ForkmuxError } from '../system/errors.ts';
import { makeFolder, namesIn } from '../system/files.ts';
import { dataPath } from '../system/paths.ts';
import { type Format, newId, Store } from '../system/store.ts';
import { pin, unpin } from './repository.ts';

export interface Snapshot {
  id: string;
  name: string;
  /** Saved by forkmux, and so dropped when room is needed. */
  automatic: boolean;
  created_at: string;
  provider: Provider;
  conversation: string;
  cwd: string;
  /** How many turns the conversation had. */
  turn: number;
  /** The last of them, by id and by the start of its prompt. */
  turn_id?: string;
  prompt?: string;
  /** The name of the transcript's copy. Absent where nothing had been said. */
  history?: string;
  /** Absent outside git. */
  files?: SavedFiles;
  bytes: number;
}

export interface SavedFiles {
  root: string;
  common: string;
  tree: string;
  head?: string;
  bytes: number;
  left_out: string[];
}

export interface Bounds {
  snapshotLimit: number;
  snapshotMegabytes: number;
}

export interface NewSnapshot extends Omit<Snapshot, 'id' | 'name' | 'history' | 'bytes'> {
  /** Gives its name, or refuses, in view of those that exist at that moment. */
  nameAmong(others: Snapshot[]): string;
  /** The parts of files that hold the conversation, its own transcript first. */
  sources: Required<Point>[];
}

const text = v.string();
const maybeText = v.optional(text);

const SNAPSHOT = v.object({
  ...{ id: text, name: text, created_at: text, provider: text, conversation: text, cwd: text },
  ...{ turn_id: maybeText, prompt: maybeText, history: maybeText },
  automatic: v.boolean(),
  turn: v.number(),
  bytes: v.number(),
  files: v.optional(
    v.object({
      root: text,
      common: text,
      tree: text,
      head: maybeText,
      bytes: v.number(),
      left_out: v.array(text),
    }),
  ),
});

const FORMAT: Format<{ snapshots: Snapshot[] }> = {
  migrations: [],
  schema: v.object({ snapshots: v.array(SNAPSHOT) }),
  empty: () => ({ snapshots: [] }),
  damaged: 'damaged_records',
};

export const snapshotStore = (): Store<{ snapshots: Snapshot[] }> =>
  new Store(dataPath('snapshots.json'), FORMAT);

const folderOf = (id: string): string => dataPath('snapshots', id);

/** Oldest first. */
export const readSnapshots = (): Snapshot[] => snapshotStore().read().snapshots;

export const historyPath = ({ id, history }: Snapshot): string | undefined =>
  history && join(folderOf(id), history);

/** Stores a snapshot with a copy of the transcript, which the agent's clean-up cannot reach. */
export async function storeSnapshot(
  { nameAmong, sources, ...known }: NewSnapshot,
  bounds: Bounds,
): Promise<Snapshot> {
  const id = newId();
  const draft = makeFolder(dataPath('snapshots/drafts', id));
  try {
    for (const source of sources) copyStart(source, draft);
    const bytes = sources.reduce((sum, source) => sum + source.bytes, known.files?.bytes ?? 0);
    const history = sources[0] && basename(sources[0].path);
    const [snapshot, dropped] = await snapshotStore().update(async (records) => {
      const snapshot = { id, name: nameAmong(records.snapshots), ...known, history, bytes };
      const dropped = makeRoom(records.snapshots, snapshot, bounds);
      if (known.files) await pin(known.files.common, id, known.files.tree);
      renameSync(draft, folderOf(id));
      records.snapshots = [...records.snapshots.filter((old) => !dropped.includes(old)), snapshot];
      return [snapshot, dropped] as const;
    });
    await Promise.all(dropped.map(erase));
    return snapshot;
  } finally {
    clearDrafts(id);
  }
}

export const updateSnapshots = (change: (snapshots: Snapshot[]) => void): Promise<void> =>
  snapshotStore().update(({ snapshots }) => change(snapshots));

/** Cuts a snapshot's conversation back to an earlier turn. */
export async function cutBack(
  snapshot: Snapshot,
  to: Pick<Snapshot, 'turn' | 'turn_id' | 'prompt'>,
  bytes: number,
): Promise<void> {
  await updateSnapshots((snapshots) => {
    const stored = snapshots.find(({ id }) => id === snapshot.id);
    if (!stored?.history) return;
    truncateSync(historyPath(stored)!, bytes);
    Object.assign(stored, to, bytes === 0 && { history: undefined });
  });
}

export async function deleteSnapshot(snapshot: Snapshot): Promise<void> {
  await snapshotStore().update((records) => {
    records.snapshots = records.snapshots.filter(({ id }) => id !== snapshot.id);
  });
  await erase(snapshot);
}

/** The oldest automatic snapshots that must go. One that the user saved never does. */
function makeRoom(kept: Snapshot[], added: Snapshot, bounds: Bounds): Snapshot[] {
  let count = kept.length + 1;
  let bytes = kept.reduce((sum, snapshot) => sum + snapshot.bytes, added.bytes);
  const fits = (): boolean =>
    count <= bounds.snapshotLimit && bytes <= bounds.snapshotMegabytes * 1e6;
  const dropped: Snapshot[] = [];
  for (const snapshot of kept.filter(({ automatic }) => automatic)) {
    if (fits()) break;
    dropped.push(snapshot);
    count -= 1;
    bytes -= snapshot.bytes;
  }
  // The newest automatic one may be all that stands between the user and a bad edit.
  if (fits() || added.automatic) return dropped;
  const setting = count > bounds.snapshotLimit ? 'snapshotLimit' : 'snapshotMegabytes';
  throw new ForkmuxError(
    'snapshots_full',
    `${added.name} was not saved: with your other snapshots it would pass ${setting} (${bounds[setting]}). Delete one with forkmux snapshots --delete NAME, or raise that setting with forkmux config.`,
  );
}

// Where the file system can, the copy shares its blocks with the original.
function copyStart({ path, bytes }: Required<Point>, folder: string): void {
  const copy = join(folder, basename(path));
  copyFileSync(path, copy, constants.COPYFILE_FICLONE);
  chmodSync(copy, 0o600);
  // A packed file no longer grows, and `bytes` counts what it unpacks to.
  if (path.endsWith('.jsonl') && statSync(copy).size > bytes) truncateSync(copy, bytes);
}

async function erase({ id, files }: Snapshot): Promise<void> {
  rmSync(folderOf(id), { recursive: true, force: true });
  if (files) await unpin(files.common, [id]);
}

/** Removes this draft, and those of processes that were killed. */
function clearDrafts(own: string): void {
  for (const id of namesIn(dataPath('snapshots/drafts'))) {
    const path = dataPath('snapshots/drafts', id);
    const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? NaN);
    if (id === own || age > 3_600_000) rmSync(path, { recursive: true, force: true });
  }
}
