import type { Origin } from '../../archive/history-files.ts';
import type { Provider } from '../../conversation/model.ts';
import type { Index } from './database.ts';

/** An indexed conversation, as commands give it. */
export interface Listed {
  id: string;
  provider: Provider;
  cwd: string | null;
  title: string;
  tags: string[];
  /** Empty until the background worker has come to it. */
  topics: string[];
  turns: number;
  created_at: string;
  updated_at: string;
  source: Origin;
}

export interface Row extends Listed {
  key: number;
  subagent_of: string | null;
}

/** The conversations that have something to find. `rest` is SQL that goes on from a condition. */
export function rowsWhere(index: Index, rest: string, ...values: (string | number)[]): Row[] {
  return index.json(
    `SELECT json_group_array(json_object('key', key, 'subagent_of', subagent_of, 'id', id,
       'provider', provider, 'cwd', cwd, 'title', title, 'tags', json(tags),
       'topics', json(coalesce(topics, '[]')), 'turns', turns, 'created_at', created_at,
       'updated_at', updated_at, 'source', origin))
     FROM (SELECT * FROM conversations WHERE family_size > 0 AND ${rest})`,
    ...values,
  );
}

export function listedOf({ key, subagent_of, ...listed }: Row): Listed {
  return listed;
}

/** The turn of each chunk that a conversation holds. */
export function heldBy(index: Index, key: number): Map<number, number> {
  const sql = 'SELECT json_group_array(json_array(chunk, turn)) FROM holds WHERE conversation = ?';
  return new Map(index.json<[number, number][]>(sql, key));
}
