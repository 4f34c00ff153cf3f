import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as v from 'valibot';
import type { Point, Provider } from '../conversation/model.ts';
import { ForkmuxError } from '../system/errors.ts';
import { withLock } from '../system/lock.ts';
import { dataPath } from '../system/paths.ts';
import { type Format, newId, Store } from '../system/store.ts';
import { type Copy, COPY, copyPath, keepCopy, keepOnly, lengthsOf, packedSeeds } from './copies.ts';
import { pin, unpin } from './repository.ts';
import type { StoredFiles } from './shadow/files.ts';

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
  /** Where that is. Absent where the snapshot has a folder of its own, as in the first release. */
  copy?: Copy;
  /** It holds what a command of ours removed, so it is not dropped to make room. */
  only_copy?: boolean;
  /** Absent outside git. */
  files?: SavedFiles;
  bytes: number;
}

export interface SavedFiles extends StoredFiles {
  root: string;
  head?: string;
  bytes: number;
  left_out: string[];
  /** Files changed again before it could be saved. */
  overtaken?: boolean;
}

export interface Bounds {
  snapshotLimit: number;
  snapshotMegabytes: number;
}

export interface NewSnapshot extends Omit<Snapshot, 'id' | 'name' | 'history' | 'copy' | 'bytes'> {
  /** Gives its name, or refuses, in view of those that exist at that moment. */
  nameAmong(others: Snapshot[]): string;
  /** The parts of files that hold the conversation, its own transcript first. */
  sources: Required<Point>[];
  /** The files as a tree of the user's repository, for `git restore`. */
  restorable?: string;
}

const text = v.string();
const maybeText = v.optional(text);

const SNAPSHOT = v.object({
  ...{ id: text, name: text, created_at: text, provider: text, conversation: text, cwd: text },
  ...{ turn_id: maybeText, prompt: maybeText, history: maybeText },
  automatic: v.boolean(),
  copy: v.optional(COPY),
  only_copy: v.optional(v.boolean()),
  turn: v.number(),
  bytes: v.number(),
  files: v.optional(
    v.object({
      root: text,
      common: text,
      tree: text,
      notes: maybeText,
      head: maybeText,
      overtaken: v.optional(v.boolean()),
      bytes: v.number(),
      left_out: v.array(text),
    }),
  ),
});

const FORMAT: Format<{ snapshots: Snapshot[] }> = {
  migrations: [
    // Version 2 has new snapshots' files in the shadow, and shares their transcripts.
    (old: { snapshots: Snapshot[] }) => {
      for (const each of old.snapshots)
        if (each.automatic && each.name?.startsWith('auto-before-undo-')) each.only_copy = true;
      return old;
    },
  ],
  schema: v.object({ snapshots: v.array(SNAPSHOT) }),
  empty: () => ({ snapshots: [] }),
  damaged: 'damaged_records',
};

export const snapshotStore = (): Store<{ snapshots: Snapshot[] }> =>
  new Store(dataPath('snapshots.json'), FORMAT);

const folderOf = (id: string): string => dataPath('snapshots', id);

/** Oldest first. */
export const readSnapshots = (): Snapshot[] => snapshotStore().read().snapshots;

export const historyPath = ({ id, history, copy }: Snapshot): string | undefined =>
  history && (copy ? copyPath(copy) : join(folderOf(id), history));

/** Stores a snapshot with a copy of the transcript, which the agent's clean-up cannot reach. */
export async function storeSnapshot(
  { nameAmong, sources, restorable, ...known }: NewSnapshot,
  bounds: Bounds,
): Promise<Snapshot> {
  const id = newId();
  const bytes = sources.reduce((sum, source) => sum + source.bytes, known.files?.bytes ?? 0);
  const [snapshot, dropped] = await snapshotStore().update(async (records) => {
    const name = nameAmong(records.snapshots);
    const parts = sources.map((source) => ({ ...source, name: basename(source.path) }));
    const copy = parts.length > 0 ? keepCopy(parts) : undefined;
    const snapshot = { id, name, ...known, history: parts[0]?.name, copy, bytes };
    const dropped = makeRoom(records.snapshots, snapshot, bounds);
    if (restorable) await pin(known.files!.common, id, restorable);
    records.snapshots = [...records.snapshots.filter((old) => !dropped.includes(old)), snapshot];
    return [snapshot, dropped] as const;
  });
  if (dropped.length > 0) await erase(dropped);
  return snapshot;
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
    if (stored.copy) stored.copy.parts[0]!.bytes = bytes;
    Object.assign(stored, to, bytes === 0 && { history: undefined, copy: undefined });
  });
}

export async function deleteSnapshot(snapshot: Snapshot): Promise<void> {
  await snapshotStore().update((records) => {
    records.snapshots = records.snapshots.filter(({ id }) => id !== snapshot.id);
  });
  await erase([snapshot]);
}

/** Runs `work` while no copy of a transcript is added or cut. */
export const withCopies = <T>(work: () => T): Promise<T> => withLock(snapshotStore().path, work);

/** Cuts the copies of transcripts down to what snapshots and seeds still need. */
export const trimCopies = (): Promise<void> =>
  withCopies(() =>
    keepOnly([...readSnapshots().flatMap(({ copy }) => copy ?? []), ...packedSeeds()]),
  );

/** What they take together, with shared text counted once. */
export function bytesOf(snapshots: Snapshot[]): number {
  const shared = lengthsOf(snapshots.flatMap(({ copy }) => copy ?? []));
  const own = snapshots.map(({ copy, files, bytes }) => (copy ? (files?.bytes ?? 0) : bytes));
  return [...shared.values(), ...own].reduce((sum, bytes) => sum + bytes, 0);
}

/** The oldest automatic snapshots that must go. One that the user saved never does. */
function makeRoom(all: Snapshot[], added: Snapshot, bounds: Bounds): Snapshot[] {
  let kept = [...all, added].filter(({ only_copy }) => !only_copy);
  const fits = (): boolean =>
    kept.length <= bounds.snapshotLimit && bytesOf(kept) <= bounds.snapshotMegabytes * 1e6;
  const dropped: Snapshot[] = [];
  for (const snapshot of kept.filter((each) => each.automatic && each !== added)) {
    if (fits()) break;
    dropped.push(snapshot);
    kept = kept.filter((each) => each !== snapshot);
  }
  // The newest automatic one may be all that stands between the user and a bad edit.
  if (fits() || added.automatic) return dropped;
  const setting = kept.length > bounds.snapshotLimit ? 'snapshotLimit' : 'snapshotMegabytes';
  throw new ForkmuxError(
    'snapshots_full',
    `${added.name} was not saved: with your other snapshots it would pass ${setting} (${bounds[setting]}). Delete one with forkmux snapshots --delete NAME, or raise that setting with forkmux config.`,
  );
}

async function erase(snapshots: Snapshot[]): Promise<void> {
  for (const { id, files } of snapshots) {
    rmSync(folderOf(id), { recursive: true, force: true });
    if (files) await unpin(files.common, [id]);
  }
  await trimCopies();
}
