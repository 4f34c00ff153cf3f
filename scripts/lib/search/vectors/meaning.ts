import { setImmediate as nextTurn } from 'node:timers/promises';
import { ForkmuxError } from '../../system/errors.ts';
import { clip } from '../../system/text.ts';
import { type EmbeddingSettings, prefixesOf } from '../embed/embedder.ts';
import { openEmbedder } from '../embed/open.ts';
import type { Index } from '../store/database.ts';
import { nearestCentres } from './centres.ts';
import { openGraph } from './graph.ts';
import { unit } from './math.ts';
import { nearestChunks } from './nearest.ts';
import { isSameModel, noiseFloor, PROBES } from './probes.ts';

/** A local model reads no further, and a server refuses a text that is much longer. */
const LONGEST = 1500;

/** From 0 (no nearer than noise) to 1 (the same). */
type Nearness = [id: number, nearness: number][];

/** What is near a query in meaning. */
export interface Near {
  chunks: Nearness;
  /** Each family that has its vectors, taken as a whole. */
  families: Nearness;
}

export type FindNear = (query: string, share: number) => Promise<Near>;

/** Loads the model and the graph, which is most of the time that a query by meaning takes. */
export async function openMeaning(index: Index, settings: EmbeddingSettings): Promise<FindNear> {
  // The graph comes first, since another thread reads it while this one loads the model.
  const [graph, embedder] = await Promise.all([
    openGraph(index),
    nextTurn().then(() => openEmbedder(settings, 'query')),
  ]);
  return async (query, share) => {
    const text =
      prefixesOf(settings).query + clip((await embedder.redact?.(query)) ?? query, LONGEST);
    const [asked, probe] = await embedder.embed([text, PROBES[0]!]);
    const vector = unit(asked!);
    if (!isSameModel(index, [probe!])) {
      await index.tryWrite(() => index.setFact('space', undefined), 0);
      throw new ForkmuxError(
        'other_model',
        'The vectors are from another model, and will be made again.',
      );
    }
    const floor = noiseFloor(index, vector);
    const nearness = (cosines: Map<number, number>): Nearness =>
      Array.from(cosines, ([id, cosine]) => [id, Math.max(cosine - floor, 0) / (1 - floor)]);
    return {
      chunks: nearness(nearestChunks(index, graph, vector, share)).filter(([, value]) => value > 0),
      families: nearness(nearestCentres(index, vector)),
    };
  };
}
