import { statSync } from 'node:fs';
import { readConversation } from '../../agents/read.ts';
import { fingerprint } from '../../archive/fingerprint.ts';
import type { HistoryFile } from '../../archive/history-files.ts';
import { type Loaded, loadHistoryFile } from '../../archive/load.ts';
import { type Headline, headlineOf } from '../../conversation/headline.ts';
import type { Mark } from '../../conversation/model.ts';
import { bestEffort } from '../../system/errors.ts';
import { parseJson } from '../../system/files.ts';
import type { Index } from './database.ts';

/** What is kept of the last reading of a conversation, so that the next need not repeat it. */
export interface ReadingState {
  /** The transcript as it was then. */
  file?: { path: string; inode: number; bytes: number; changedAt: number; fingerprint: string };
  memo?: object;
  headline?: Headline;
  /** The size of each subagent's log, and the turn that it counts for. */
  logs: Record<string, { bytes: number; turn: number }>;
}

export interface Reading extends Loaded {
  /** The number of the first of its turns. The index has those before. */
  from: number;
  /** Absent where it was read whole. */
  earlier?: ReadingState;
  state: ReadingState;
}

/** Reads a conversation: from its last known turn if its transcript has only grown, else whole. */
export async function readNews(index: Index, source: HistoryFile, whole = false): Promise<Reading> {
  const key = index.value<number>('SELECT key FROM conversations WHERE id = ?', source.id) ?? 0;
  const saved = index.value<string>('SELECT state FROM readings WHERE conversation = ?', key);
  const earlier = whole ? undefined : parseJson<ReadingState>(saved);
  // Taken first, since the file may grow while it is read.
  const file = source.origin === 'agent' ? bestEffort(() => stateOf(source.path)) : undefined;

  const { id, provider, path } = source;
  if (provider && file && earlier?.file && earlier.memo && hasOnlyGrown(earlier.file, file)) {
    const last = index.value<number>('SELECT turns FROM conversations WHERE key = ?', key)!;
    // A rewind reaches back by an unknown number of turns.
    for (let back = 1; back < last; back *= 4) {
      const from = last - back + 1;
      const [turn] = index.all<{ id: string; start: string }>(
        'SELECT id, start FROM turns WHERE conversation = ? AND number = ? AND start NOT NULL',
        ...[key, from],
      );
      if (!turn) continue;
      const resume = { id: turn.id, start: JSON.parse(turn.start) as Mark, memo: earlier.memo };
      const conversation = await readConversation(
        { id, provider, path },
        { detailed: true, resume },
      );
      if (conversation.turns[0]?.id !== turn.id) continue;
      for (const each of conversation.turns) each.number += from - 1;
      const kept = earlier.headline && earlier.headline.turn < from ? earlier.headline : undefined;
      const headline = kept ?? headlineOf(conversation.turns);
      // With no headline, a title is made from the first turns.
      if (!headline && !conversation.title) break;
      const state = { file, memo: conversation.memo, headline, logs: {} };
      return { conversation, tags: [], from, earlier, state };
    }
  }
  const loaded = await loadHistoryFile(source, { detailed: true });
  const { memo, turns } = loaded.conversation;
  const state = {
    file: loaded.copy ? undefined : file,
    memo,
    headline: headlineOf(turns),
    logs: {},
  };
  return { ...loaded, from: 1, state };
}

type FileState = NonNullable<ReadingState['file']>;

function stateOf(path: string): FileState | undefined {
  if (!path.endsWith('.jsonl')) return undefined;
  const { ino, size, mtimeMs } = statSync(path);
  return {
    path,
    inode: ino,
    bytes: size,
    changedAt: mtimeMs,
    fingerprint: fingerprint(path, size),
  };
}

function hasOnlyGrown(before: FileState, now: FileState): boolean {
  if (before.path !== now.path || before.inode !== now.inode || before.bytes > now.bytes)
    return false;
  // One that was written to and is no longer has been edited.
  if (before.bytes === now.bytes) return before.changedAt === now.changedAt;
  return bestEffort(() => fingerprint(now.path, before.bytes)) === before.fingerprint;
}
