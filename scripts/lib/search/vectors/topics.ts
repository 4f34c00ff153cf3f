import { setImmediate as nextTurn } from 'node:timers/promises';
import { withVectors } from '../store/chunk-ids.ts';
import type { Index } from '../store/database.ts';
import { topicsOf } from './language.ts';

/** wink-nlp is slow, so it reads this many chunks of a conversation, spread over its length. */
const SAMPLE = 12;

/** Gives key topics to each conversation that has changed since it last got them. */
export async function findTopics(index: Index): Promise<void> {
  const due = index.json<number[]>(
    'SELECT json_group_array(key) FROM conversations WHERE topics_due',
  );
  for (const key of due) {
    const texts = index.json<string[]>(
      `SELECT json_group_array(text) FROM (SELECT text FROM holds JOIN chunks ON id = chunk
         WHERE conversation = ? AND ${withVectors('chunk')} ORDER BY hash LIMIT ${SAMPLE})`,
      key,
    );
    const topics = JSON.stringify(topicsOf(texts.join('\n')));
    await index.write(() =>
      index.run('UPDATE conversations SET topics = ?, topics_due = 0 WHERE key = ?', topics, key),
    );
    await nextTurn();
  }
}
