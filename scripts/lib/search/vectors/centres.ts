import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Index } from '../store/database.ts';
import { meanOf, quantise } from './math.ts';
import { bestCosines } from './nearest.ts';

/** Conversations that have all their vectors, and have a new outline since their centre was found. */
const DUE = `SELECT key FROM conversations LEFT JOIN centres ON centres.conversation = key
  WHERE centres.outline IS NOT conversations.outline
  AND key NOT IN (SELECT conversation FROM unembedded JOIN holds USING (chunk))`;

/** A conversation's centre is the mean of its passages: what it is about as a whole. */
export async function findCentres(index: Index): Promise<void> {
  const dimension = Number(index.fact('dimension'));
  for (const { key } of index.all<{ key: number }>(DUE)) {
    await index.write(() => {
      if (!index.value(`${DUE} AND key = ?`, key)) return;
      const rows = index.all<{ vector: Uint8Array }>(
        'SELECT vector FROM holds JOIN vectors USING (chunk) WHERE conversation = ?',
        key,
      );
      index.run(
        'REPLACE INTO centres SELECT key, outline, ? FROM conversations WHERE key = ?',
        ...[quantise(meanOf(rows, dimension)), key],
      );
    });
    await nextTurn();
  }
}

/** For each family, the cosine between a unit vector and the nearest of its members' centres. */
export const nearestCentres = (index: Index, query: Float32Array): Map<number, number> =>
  bestCosines(
    index,
    query,
    'SELECT family AS owner, vector FROM centres JOIN conversations ON key = conversation',
  );
