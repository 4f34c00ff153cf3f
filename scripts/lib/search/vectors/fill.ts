import type { Embedder } from '../embed/embedder.ts';
import { withVectors } from '../store/chunk-ids.ts';
import type { Index } from '../store/database.ts';
import { removeGraphs } from './graph.ts';
import { passagesOf } from './language.ts';
import { quantise } from './math.ts';
import { isSameModel, PROBES, saveProbes } from './probes.ts';

const BATCH = 32;

/** Throws away vectors that another model made, so that they are made again. */
export async function useModel(index: Index, space: string, embedder: Embedder): Promise<void> {
  const probes = await embedder.embed(PROBES);
  if (index.fact('space') === space && isSameModel(index, probes)) return;
  await index.write(() => {
    index.exec(`DELETE FROM vectors; DELETE FROM centres; DELETE FROM facts WHERE name = 'graph';
      REPLACE INTO unembedded SELECT id FROM chunks WHERE ${withVectors('id')}`);
    index.setFact('space', space);
    saveProbes(index, probes);
  });
  removeGraphs();
}

/** Embeds some of the chunks that wait for it, and gives their number. */
export async function embedBatch(index: Index, embedder: Embedder, prefix = ''): Promise<number> {
  const chunks = index.all<{ id: number; hash: number; text: string }>(
    `SELECT id, hash, text FROM unembedded JOIN chunks ON id = chunk ORDER BY chunk LIMIT ${BATCH}`,
  );
  const passages: string[][] = [];
  for (const { text } of chunks) passages.push(passagesOf((await embedder.redact?.(text)) ?? text));
  const vectors = await embedder.embed(passages.flat().map((passage) => prefix + passage));

  await index.write(() => {
    chunks.forEach(({ id, hash }, at) => {
      const own = vectors.splice(0, passages[at]!.length);
      if (index.value('SELECT hash FROM chunks WHERE id = ?', id) !== hash) return;
      if (!index.value('DELETE FROM unembedded WHERE chunk = ? RETURNING 1', id)) return;
      for (const vector of own) {
        index.run('INSERT INTO vectors (chunk, vector) VALUES (?, ?)', id, quantise(vector));
      }
    });
  });
  return chunks.length;
}
