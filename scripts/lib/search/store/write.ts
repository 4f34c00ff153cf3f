import type { HistoryFile } from '../../archive/history-files.ts';
import type { Conversation } from '../../conversation/model.ts';
import { FAMILY_SPAN, familyFinder, hasVectors, KIND_SPAN } from './chunk-ids.ts';
import type { Chunk } from './chunks.ts';
import type { Index } from './database.ts';
import { dropDeeds } from './deeds.ts';
import { conditionsFor, heldBy, type Stale } from './rows.ts';
import { indexable } from './words.ts';

type Holder = Pick<Conversation, 'id' | 'subagentOf'> & { key: number };

/** Makes these chunks take the place of the stale ones. Those that it has already cost no writing. */
export function storeChunks(
  index: Index,
  holder: Holder,
  all: (Chunk & { part: number })[],
  stale?: Stale[],
): void {
  const { key } = holder;
  const chunks = new Map(all.map((chunk) => [chunk.hash, chunk]));
  const known = new Map(
    index.json<[hash: number, id: number][]>(
      'SELECT json_group_array(json_array(hash, chunks.id)) FROM json_each(?) JOIN chunks ON hash = value',
      JSON.stringify([...chunks.keys()]),
    ),
  );
  const { family, size } = joinFamily(index, holder, [...known.values()]);
  const held = new Map(
    conditionsFor(key, stale).flatMap(([condition, ...values]) =>
      index.json<[number, string][]>(
        `SELECT json_group_array(json_array(chunk, part || ' ' || turn)) FROM holds WHERE ${condition}`,
        ...values,
      ),
    ),
  );

  const first = family * FAMILY_SPAN;
  const last = index.value<number>('SELECT max(id) FROM chunks WHERE id < ?', first + FAMILY_SPAN);
  let serial = Math.floor(Math.max(last ?? 0, first) / KIND_SPAN);
  for (const chunk of chunks.values()) {
    const { hash, kind, part, turn } = chunk;
    const id = known.get(hash) ?? addChunk(index, ++serial * KIND_SPAN + kind, chunk);
    if (held.get(id) !== `${part} ${turn}`)
      index.run('REPLACE INTO holds VALUES (?, ?, ?, ?)', id, key, part, turn);
    held.delete(id);
  }
  const growth = chunks.size - known.size - release(index, key, held.keys());
  index.run(
    'UPDATE conversations SET family = ?1, family_size = ?2 WHERE family = ?1 OR key = ?3',
    ...[family, size + growth, key],
  );
}

/** Sets these columns of a conversation. */
export function update(
  index: Index,
  key: number,
  columns: Record<string, string | number | null | undefined>,
): void {
  const names = Object.keys(columns).map((name) => `${name} = ?`);
  const values = Object.values(columns).map((value) => value ?? null);
  index.run(`UPDATE conversations SET ${names.join()} WHERE key = ?`, ...values, key);
}

/** Keeps what the index already has of it, and tries again when its file changes. */
export function storeProblem(index: Index, { id, stamp }: HistoryFile, problem: string): void {
  update(index, keyFor(index, id), { stamp, problem });
}

export function removeConversation(index: Index, id: string): void {
  const key = keyFor(index, id);
  index.run(
    `UPDATE conversations SET family_size = family_size - ?
     WHERE family = (SELECT family FROM conversations WHERE key = ?)`,
    ...[release(index, key, heldBy(index, key).keys()), key],
  );
  dropDeeds(index, key);
  for (const table of ['centres', 'readings', 'turns'])
    index.run(`DELETE FROM ${table} WHERE conversation = ?`, key);
  index.run('DELETE FROM conversations WHERE key = ?', key);
}

export function keyFor(index: Index, id: string): number {
  return (
    index.value<number>('SELECT key FROM conversations WHERE id = ?', id) ??
    index.value<number>('INSERT INTO conversations (id) VALUES (?) RETURNING key', id)!
  );
}

/** Makes one family of all that share text with it, ran it as a subagent, or were run by it. */
function joinFamily(
  index: Index,
  { key, id, subagentOf }: Holder,
  shared: number[],
): { family: number; size: number } {
  const related = index.json<number[]>(
    `SELECT json_group_array(family) FROM conversations
     WHERE family NOT NULL AND (id IN (?, ?) OR subagent_of = ?)`,
    ...[id, subagentOf ?? id, id],
  );
  const families = new Set([...related, ...shared.map(familyFinder(index))]);
  const [family = key, ...others] = [...families].sort((a, b) => a - b);
  const sizeOf = (each: number): number =>
    index.value('SELECT family_size FROM conversations WHERE family = ? LIMIT 1', each) ?? 0;
  const size = [...families].reduce((sum, each) => sum + sizeOf(each), 0);
  for (const other of others) {
    index.run('UPDATE conversations SET family = ? WHERE family = ?', family, other);
    index.run('UPDATE merged SET now = ? WHERE now = ?', family, other);
    index.run('REPLACE INTO merged VALUES (?, ?)', other, family);
  }
  return { family, size };
}

function addChunk(index: Index, id: number, { hash, kind, text }: Chunk): number {
  index.run('INSERT INTO chunks VALUES (?, ?, ?)', id, hash, text);
  index.run('INSERT INTO words (rowid, text) VALUES (CAST(? AS INTEGER), ?)', id, indexable(text));
  if (hasVectors(kind)) index.run('INSERT INTO unembedded VALUES (?)', id);
  return id;
}

/** A chunk goes when no conversation holds it any more. Gives how many went. */
function release(index: Index, key: number, chunks: Iterable<number>): number {
  let gone = 0;
  for (const id of chunks) {
    index.run('DELETE FROM holds WHERE chunk = ? AND conversation = ?', id, key);
    if (index.value('SELECT 1 FROM holds WHERE chunk = ? LIMIT 1', id)) continue;
    index.run('DELETE FROM chunks WHERE id = ?', id);
    index.run('DELETE FROM words WHERE rowid = CAST(? AS INTEGER)', id);
    index.run('DELETE FROM unembedded WHERE chunk = ?', id);
    index.run('DELETE FROM vectors WHERE chunk = ?', id);
    gone++;
  }
  return gone;
}
