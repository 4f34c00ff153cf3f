import { rmSync, statSync } from 'node:fs';
import { loadConfig } from '../config/load.ts';
import {
  type Checkpoint,
  checkpointedConversations,
  checkpointStore,
  readCheckpoints,
} from '../git/checkpoints.ts';
import { areCheckpointsOn, whyNoCheckpoints } from '../git/coverage.ts';
import { repositoryKey } from '../git/repository.ts';
import { bytesOf, readSnapshots } from '../git/snapshots.ts';
import { packLoose, shadowKeys, tidyShadow, useOf } from '../git/tidy.ts';
import { filesUnder, replaceFile, sizeOf } from '../system/files.ts';
import { unlessLocked, withLock } from '../system/lock.ts';
import { dataPath } from '../system/paths.ts';

const DAY_MS = 86_400_000;
const MOST_PACKS = 30;
/** Enough to take back the turn that has just ended, whatever the limit. */
const ALWAYS_KEPT = 3;

/** After a turn. It does no more than look, unless a limit is passed or a day has gone by. */
export async function keepWithinLimits(common: string): Promise<void> {
  const [key, mark] = [repositoryKey(common), dataPath('shadows', 'tidied')];
  let own = useOf(key);
  if (own.needsPacking) own = await packLoose(key).then(() => useOf(key));
  const uses = shadowKeys().map((each) => (each === key ? own : useOf(each)));
  const tidied = statSync(mark, { throwIfNoEntry: false })?.mtimeMs;
  if (!tidied) replaceFile(mark, '');
  const isDue =
    (tidied && Date.now() - tidied > DAY_MS) || own.packs > MOST_PACKS || isOverLimit(uses);
  if (isDue) await unlessLocked(mark, () => dropOld().then(() => replaceFile(mark, '')));
}

/** Drops the checkpoints that are too old, then the oldest until the rest fit. */
export async function dropOld({ thorough = false } = {}): Promise<void> {
  await dropUpTo(Date.now() - loadConfig().checkpoints.days * DAY_MS);
  for (const key of shadowKeys()) await tidyShadow(key, { thorough });
  while (isOverLimit()) {
    const times = allCheckpoints()
      .map(({ at }) => at)
      .sort((a, b) => a - b)
      .slice(0, -ALWAYS_KEPT);
    if (times.length === 0) break;
    for (const key of await dropUpTo(times[times.length >> 2]!))
      await tidyShadow(key, { thorough: true });
  }
}

export interface CheckpointUse {
  enabled: boolean;
  count: number;
  conversations: number;
  /** With the files of snapshots, worktrees and rewinds, which share them. */
  bytes: number;
  max_bytes: number;
  days: number;
  snapshots: { count: number; bytes: number };
  /** Why no files are recorded in the caller's folder. */
  uncovered: string | null;
}

export async function checkpointUse(cwd: string): Promise<CheckpointUse> {
  const { maxMegabytes, days } = loadConfig().checkpoints;
  const snapshots = readSnapshots();
  const records = [...filesUnder(dataPath('checkpoints'), '')].map((name) =>
    sizeOf(dataPath('checkpoints', name)),
  );
  return {
    enabled: areCheckpointsOn(),
    count: allCheckpoints().length,
    conversations: checkpointedConversations().length,
    bytes: records.reduce((sum, bytes) => sum + bytes, totalBytes()),
    max_bytes: maxMegabytes * 1e6,
    days,
    snapshots: { count: snapshots.length, bytes: bytesOf(snapshots) },
    uncovered: (await whyNoCheckpoints(cwd)) ?? null,
  };
}

const allCheckpoints = (): Checkpoint[] => checkpointedConversations().flatMap(readCheckpoints);

const totalBytes = (): number => shadowKeys().reduce((sum, key) => sum + useOf(key).bytes, 0);

function isOverLimit(uses = shadowKeys().map(useOf)): boolean {
  const used = uses.reduce((sum, { bytes, kept }) => sum + bytes - kept, 0);
  return used > loadConfig().checkpoints.maxMegabytes * 1e6;
}

/** Gives the shadows that lost any. */
async function dropUpTo(time: number): Promise<Set<string>> {
  const keys = new Set<string>();
  for (const id of checkpointedConversations()) {
    if (readCheckpoints(id).every(({ at }) => at > time)) continue;
    const store = checkpointStore(id);
    await withLock(store.path, () => {
      const { checkpoints } = store.read();
      for (const { at, common } of checkpoints) if (at <= time) keys.add(repositoryKey(common));
      const kept = checkpoints.filter(({ at }) => at > time);
      if (kept.length > 0) store.save({ checkpoints: kept });
      else rmSync(store.path, { force: true });
    });
  }
  return keys;
}
