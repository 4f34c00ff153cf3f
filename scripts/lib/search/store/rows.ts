import type { Origin } from '../../archive/history-files.ts';
import type { Provider } from '../../conversation/model.ts';
import type { Index } from './database.ts';

/** An indexed conversation, as commands give it. */
export interface Listed {
  id: string;
  provider: Provider;
  cwd: string | null;
  /** Its repository's main folder, be it held there or in a worktree. Outside git, its own folder. */
  project: string | null;
  branch: string | null;
  /** Up to 20 of the files that it changed, the most changed first. */
  files: string[];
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
  /** Where `cwd` would be in the project's main folder. */
  place: string | null;
}

/** The conversations that have something to find. `rest` is SQL that goes on from a condition. */
export function rowsWhere(index: Index, rest: string, ...values: (string | number)[]): Row[] {
  return index.json(
    `SELECT json_group_array(json_object('key', key, 'subagent_of', subagent_of, 'id', id,
       'provider', provider, 'cwd', cwd, 'place', place, 'project', coalesce(project, cwd),
       'branch', branch, 'files', json(coalesce(files, '[]')), 'title', title, 'tags', json(tags),
       'topics', json(coalesce(topics, '[]')), 'turns', turns, 'created_at', created_at,
       'updated_at', updated_at, 'source', origin))
     FROM (SELECT * FROM conversations WHERE family_size > 0 AND ${rest})`,
    ...values,
  );
}

export function listedOf({ key, subagent_of, place, ...listed }: Row): Listed {
  return listed;
}

/** The turn of each chunk that a conversation holds. The last turns, a fork's own, come first. */
export function heldBy(index: Index, key: number): Map<number, number> {
  const sql = `SELECT json_group_array(json_array(chunk, turn))
    FROM (SELECT * FROM holds WHERE conversation = ? ORDER BY part DESC, turn DESC)`;
  return new Map(index.json<[number, number][]>(sql, key));
}

/** What is replaced of a conversation: one of its parts, from a turn on. */
export interface Stale {
  part: number;
  from: number;
}

/** SQL that picks those rows of a table, with its values. Without `stale`, all of the conversation's. */
export const conditionsFor = (key: number, stale?: Stale[]): [string, ...number[]][] =>
  stale?.map(({ part, from }) => [
    'conversation = ? AND part = ? AND turn >= ?',
    key,
    part,
    from,
  ]) ?? [['conversation = ?', key]];

/** The turn that was in progress at a time, given in ISO 8601. Failing that, the last. */
export function turnAt(index: Index, key: number, time = ''): number {
  const latest = (rest: string, ...values: string[]): number | undefined =>
    index.value(
      `SELECT number FROM turns WHERE conversation = ? ${rest} ORDER BY number DESC LIMIT 1`,
      ...[key, ...values],
    );
  return latest('AND at <= ?', time) ?? latest('') ?? 1;
}
