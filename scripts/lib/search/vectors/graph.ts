import { randomUUID } from 'node:crypto';
import { chmodSync, rmSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { HierarchicalNSW } from 'hnswlib-node';
import { bestEffort } from '../../system/errors.ts';
import { namesIn, parseJson } from '../../system/files.ts';
import { cachePath } from '../../system/paths.ts';
import { type Index, indexFolder } from '../store/database.ts';
import { meanOf } from './math.ts';

/**
 * A node of the graph is the mean of this many passages in a row. The graph is read whole for
 * each query, and with a node for each passage that would take longer than all the rest.
 */
export const GROUP = 8;

/** So many groups may wait outside the graph. */
const MOST_SCANNED = 32;

export interface Graph {
  hnsw: HierarchicalNSW;
  /** It holds the groups below this number. Later vectors must be scanned. */
  groups: number;
}

interface Saved {
  file: string;
  stamp: string;
  groups: number;
}

/** Undefined where there is none, it is damaged, or hnswlib-node did not compile. */
export async function openGraph(index: Index): Promise<Graph | undefined> {
  const saved = savedGraph(index);
  const hnsw = saved && (await emptyGraph(index));
  if (!saved || !hnsw) return undefined;
  try {
    await hnsw.readIndex(join(indexFolder(), saved.file));
    return { hnsw, groups: saved.groups };
  } catch {
    // The worker has just replaced it.
    return undefined;
  }
}

/** Adds the groups that have filled up since it was saved. */
export async function extendGraph(index: Index): Promise<void> {
  const end = Math.floor((index.value<number>('SELECT max(id) FROM vectors') ?? 0) / GROUP);
  const { groups = 0 } = savedGraph(index) ?? {};
  // The whole file is written again, which a turn's few vectors are not worth.
  if (end - groups <= Math.min(groups / 10, MOST_SCANNED)) return;
  const graph = await openGraph(index);
  const hnsw = graph?.hnsw ?? (await emptyGraph(index));
  if (!hnsw) return;
  if (!graph) hnsw.initIndex(1, 16, 100);

  const fresh = index.json<number[]>(
    `SELECT json_group_array(DISTINCT id / ${GROUP}) FROM vectors WHERE id >= ? AND id < ?`,
    ...[(graph?.groups ?? 0) * GROUP, end * GROUP],
  );
  hnsw.resizeIndex(hnsw.getCurrentCount() + fresh.length + 1);
  for (const group of fresh) {
    const rows = index.all<{ vector: Uint8Array }>(
      'SELECT vector FROM vectors WHERE id >= ? AND id < ?',
      ...[group * GROUP, (group + 1) * GROUP],
    );
    hnsw.addPoint([...meanOf(rows, hnsw.getNumDimensions())], group);
    // The worker's lock is kept alive by a timer.
    await nextTurn();
  }

  const file = `${randomUUID()}.hnsw`;
  const path = join(indexFolder(), file);
  hnsw.writeIndexSync(path);
  chmodSync(path, 0o600);
  // hnswlib does not report a failed write, but does refuse to read one.
  (await emptyGraph(index))!.readIndexSync(path);
  const saved: Saved = { file, stamp: stampOf(file), groups: end };
  await index.write(() => index.setFact('graph', JSON.stringify(saved)));
  removeGraphs(file);
}

export function removeGraphs(except?: string): void {
  for (const name of namesIn(indexFolder())) {
    if (name.endsWith('.hnsw') && name !== except)
      rmSync(join(indexFolder(), name), { force: true });
  }
}

/** Where the command that `doctor` gives compiles it, for every copy of forkmux and its updates. */
export const hnswlibPrefix = (): string => cachePath('hnswlib');

type Hnswlib = typeof import('hnswlib-node');

export const loadHnswlib = (): Promise<Hnswlib | undefined> =>
  import('hnswlib-node').then(
    (library) => library.default,
    () => bestEffort(() => createRequire(join(hnswlibPrefix(), 'lib/'))('hnswlib-node') as Hnswlib),
  );

/** hnswlib trusts what it reads, so a file that is not as we left it is never given to it. */
function savedGraph(index: Index): Saved | undefined {
  const saved = parseJson<Saved>(index.fact('graph'));
  return saved && stampOf(saved.file) === saved.stamp ? saved : undefined;
}

function stampOf(file: string): string {
  const stats = statSync(join(indexFolder(), file), { throwIfNoEntry: false });
  return `${stats?.size} ${stats?.ctimeMs}`;
}

async function emptyGraph(index: Index): Promise<HierarchicalNSW | undefined> {
  const library = await loadHnswlib();
  return library && new library.HierarchicalNSW('cosine', Number(index.fact('dimension')));
}
