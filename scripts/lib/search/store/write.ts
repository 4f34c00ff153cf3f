import type { HistoryFile } from '../../archive/history-files.ts';
import type { Conversation } from '../../conversation/model.ts';
import { FAMILY_SPAN, familyFinder, hasVectors } from './chunk-ids.ts';
import type { Chunk } from './chunks.ts';
import type { Index } from './database.ts';
import { heldBy } from './rows.ts';
import { indexable } from './words.ts';

/** Makes the index hold exactly these chunks for a conversation. Known ones cost no writing. */
export function storeConversation(
  index: Index,
  source: HistoryFile,
  conversation: Conversation & { tags: string[] },
  all: Chunk[],
): void {
  const key = keyFor(index, source.id);
  const chunks = new Map(all.map((chunk) => [chunk.hash, chunk]));
  const known = new Map(
    index.json<[hash: number, id: number][]>(
      'SELECT json_group_array(json_array(hash, chunks.id)) FROM json_each(?) JOIN chunks ON hash = value',
      JSON.stringify([...chunks.keys()]),
    ),
  );
  const family = joinFamily(index, key, conversation, [...known.values()]);
  const held = heldBy(index, key);

  const first = family * FAMILY_SPAN;
  const last = index.value<number>('SELECT max(id) FROM chunks WHERE id < ?', first + FAMILY_SPAN);
  let serial = Math.floor(Math.max(last ?? 0, first) / 4);
  for (const chunk of chunks.values()) {
    const id = known.get(chunk.hash) ?? addChunk(index, ++serial * 4 + chunk.kind, chunk);
    if (held.get(id) !== chunk.turn)
      index.run('REPLACE INTO holds VALUES (?, ?, ?)', id, key, chunk.turn);
    held.delete(id);
  }
  release(index, key, held.keys());

  const { provider, cwd, path, title, turns, subagentOf, skippedLines } = conversation;
  const updated = isoTime(conversation.updatedAt) ?? new Date(source.changedAt).toISOString();
  index.run(
    `UPDATE conversations SET (stamp, origin, family, born, provider, cwd, path, title, turns,
       subagent_of, skipped_lines, updated_at, created_at, tags, topics, problem)
     = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL) WHERE key = ?`,
    ...[
      source.stamp,
      source.origin,
      family,
      source.bornAt,
      provider,
      cwd ?? null,
      path,
      title ?? null,
    ],
    ...[turns.length, subagentOf ?? null, skippedLines, updated],
    ...[isoTime(conversation.createdAt) ?? updated, JSON.stringify(conversation.tags), key],
  );
  index.run(
    `UPDATE conversations SET family_size = (SELECT count(DISTINCT chunk) FROM conversations
       JOIN holds ON conversation = key WHERE family = ?) WHERE family = ?`,
    ...[family, family],
  );
}

/** Keeps what the index already has of it, and tries again when its file changes. */
export function storeProblem(index: Index, { id, stamp }: HistoryFile, problem: string): void {
  const key = keyFor(index, id);
  index.run('UPDATE conversations SET stamp = ?, problem = ? WHERE key = ?', stamp, problem, key);
}

export function removeConversation(index: Index, id: string): void {
  const key = keyFor(index, id);
  release(index, key, heldBy(index, key).keys());
  index.run('DELETE FROM centres WHERE conversation = ?', key);
  index.run('DELETE FROM conversations WHERE key = ?', key);
}

function keyFor(index: Index, id: string): number {
  return (
    index.value<number>('SELECT key FROM conversations WHERE id = ?', id) ??
    index.value<number>('INSERT INTO conversations (id) VALUES (?) RETURNING key', id)!
  );
}

/** Makes one family of all that share text with it, ran it as a subagent, or were run by it. */
function joinFamily(
  index: Index,
  key: number,
  { id, subagentOf }: Conversation,
  shared: number[],
): number {
  const related = index.json<number[]>(
    `SELECT json_group_array(family) FROM conversations
     WHERE family NOT NULL AND (id IN (?, ?) OR subagent_of = ?)`,
    ...[id, subagentOf ?? id, id],
  );
  const families = new Set([...related, ...shared.map(familyFinder(index))]);
  const [family = key, ...others] = [...families].sort((a, b) => a - b);
  for (const other of others) {
    index.run('UPDATE conversations SET family = ? WHERE family = ?', family, other);
    index.run('UPDATE merged SET now = ? WHERE now = ?', family, other);
    index.run('REPLACE INTO merged VALUES (?, ?)', other, family);
  }
  return family;
}

function addChunk(index: Index, id: number, { hash, kind, text }: Chunk): number {
  index.run('INSERT INTO chunks VALUES (?, ?, ?)', id, hash, text);
  index.run('INSERT INTO words (rowid, text) VALUES (CAST(? AS INTEGER), ?)', id, indexable(text));
  if (hasVectors(kind)) index.run('INSERT INTO unembedded VALUES (?)', id);
  return id;
}

/** A chunk goes when no conversation holds it any more. */
function release(index: Index, key: number, chunks: Iterable<number>): void {
  for (const id of chunks) {
    index.run('DELETE FROM holds WHERE chunk = ? AND conversation = ?', id, key);
    if (index.value('SELECT 1 FROM holds WHERE chunk = ? LIMIT 1', id)) continue;
    index.run('DELETE FROM chunks WHERE id = ?', id);
    index.run('DELETE FROM words WHERE rowid = CAST(? AS INTEGER)', id);
    index.run('DELETE FROM unembedded WHERE chunk = ?', id);
    index.run('DELETE FROM vectors WHERE chunk = ?', id);
  }
}

function isoTime(time: string | undefined): string | undefined {
  return new Date(time ?? NaN).toJSON() ?? undefined;
}
