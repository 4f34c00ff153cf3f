import { loadConfig } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import { ForkmuxError } from '../../system/errors.ts';
import { type EmbeddingSettings, needsDownload, prefixesOf, spaceName } from '../embed/embedder.ts';
import { localModel } from '../embed/models.ts';
import { openEmbedder } from '../embed/open.ts';
import type { Index } from '../store/database.ts';
import { findCentres } from './centres.ts';
import { extendGraph } from './graph.ts';
import { countUnembedded, problemKey, vectorState } from './state.ts';

/** Gives topics and vectors to what lacks them. A failure is kept, for queries and status to show. */
export async function enrich(
  index: Index,
  { embedding }: Config,
  options: MaintainOptions,
): Promise<void> {
  if (index.value('SELECT 1 FROM conversations WHERE topics_due AND family_size > 0')) {
    await (await import('./topics.ts')).findTopics(index);
  }
  const remember = (problem?: string): Promise<void> =>
    index.write(() => index.setFact(problemKey(embedding), problem));
  try {
    if (await hasModel(embedding, options)) {
      await makeVectors(index, embedding, options);
      await remember();
    }
  } catch (error) {
    if (error instanceof ForkmuxError) await remember(error.message);
    throw error;
  }
}

async function hasModel(
  embedding: EmbeddingSettings,
  { download, foreground, onProgress }: MaintainOptions,
): Promise<boolean> {
  if (embedding.provider !== 'local') return true;
  const model = localModel(embedding.model);
  const { discardIfDamaged, downloadModel } = await import('../embed/download.ts');
  if (foreground) await discardIfDamaged(model);
  if (download && needsDownload(embedding)) {
    await downloadModel(model, (done, total) => onProgress?.('downloading', done, total));
  }
  return !needsDownload(embedding);
}

async function makeVectors(
  index: Index,
  embedding: EmbeddingSettings,
  { foreground, onProgress }: MaintainOptions,
): Promise<void> {
  if (!foreground && vectorState(index, embedding).done === 1) return arrange(index);
  const embedder = await openEmbedder(embedding, foreground ? 'foreground' : 'background');
  const { embedBatch, useModel } = await import('./fill.ts');
  const space = spaceName(embedding);
  await useModel(index, space, embedder);

  // This can take an hour, in which the user may choose another model or clear the cache.
  const isWanted = (): boolean => index.isCurrent() && spaceName(loadConfig().embedding) === space;
  let done = 0;
  while (isWanted()) {
    const count = await embedBatch(index, embedder, prefixesOf(embedding).passage);
    done += count;
    onProgress?.('embedding', done, done + countUnembedded(index));
    if (count === 0 || done % 1024 < count) await arrange(index);
    if (count === 0) return;
  }
}

async function arrange(index: Index): Promise<void> {
  await findCentres(index);
  await extendGraph(index);
}

export type Stage = 'waiting' | 'reading' | 'downloading' | 'embedding';

export interface MaintainOptions {
  /** Leaves vectors and topics out. */
  keyword?: boolean;
  /** Fetches the model if it is not here yet. The user should have been told. */
  download?: boolean;
  /** Uses several cores, checks the whole index, and waits for a worker that is running. */
  foreground?: boolean;
  onProgress?(stage: Stage, done: number, total: number): void;
}
