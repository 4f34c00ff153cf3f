import { setImmediate as nextTurn } from 'node:timers/promises';
import { readConversation } from '../../agents/read.ts';
import type { HistoryFile } from '../../archive/history-files.ts';
import { labelled, type Loaded, loadHistoryFile } from '../../archive/load.ts';
import { type Labels, readNotes } from '../../archive/notes.ts';
import { archive, trimArchive } from '../../archive/write.ts';
import type { Config } from '../../config/schema.ts';
import type { Conversation } from '../../conversation/model.ts';
import { ForkmuxError, messageOf } from '../../system/errors.ts';
import { oneLine } from '../../system/text.ts';
import { pause } from '../../system/wait.ts';
import { type Chunk, chunksOf, labelChunks } from './chunks.ts';
import type { Index } from './database.ts';
import { removeConversation, storeConversation, storeProblem } from './write.ts';

/** How long one transaction goes on: all that a kill can lose, or another writer must wait. */
const BATCH_MS = 500;
/** After this many changes, the whole keyword index is merged into one segment. */
const MANY = 100;

export async function indexChanges(
  index: Index,
  { stale, gone }: IndexChanges,
  config: Config,
  { seconds, again, onProgress }: RefreshOptions,
): Promise<Refreshed> {
  const deadline = Date.now() + (seconds ?? Infinity) * 1000;
  const patience = seconds === undefined ? 120 : 2;
  // Another process may be working through the same list.
  const isDone = (source: HistoryFile): boolean =>
    index.value('SELECT stamp FROM conversations WHERE id = ?', source.id) === source.stamp &&
    !again?.(source);

  let queue = stale;
  async function batch(): Promise<void> {
    const notes = readNotes();
    const copies: Promise<void>[] = [];
    const end = Date.now() + BATCH_MS;
    try {
      while (queue.length > 0 && Date.now() < end) {
        const source = queue[0]!;
        queue = queue.slice(1);
        if (isDone(source) || notes.forgotten.has(source.id)) continue;
        const conversation = await take(index, source, notes.labels.get(source.id));
        // It is compressed on other threads while this one goes on.
        if (conversation?.path === source.path && source.origin === 'agent')
          copies.push(keep(index, source, conversation, config));
        await nextTurn();
        onProgress?.(stale.length - queue.length, stale.length);
      }
    } finally {
      await Promise.all(copies);
    }
  }

  while (queue.length > 0 && Date.now() < deadline) {
    const before = queue.length;
    if (!(await index.tryWrite(batch, patience))) queue = queue.filter((source) => !isDone(source));
    if (queue.length === before) break;
    if (queue.length > 0) await pause(10);
  }
  const changed = stale.length - queue.length + gone.length;
  const isTidy = await index.tryWrite(
    () => {
      tidy(index, gone, config);
      if (queue.length === 0 && (changed >= MANY || !seconds))
        mergeSegments(index, changed >= MANY);
    },
    queue.length > 0 ? 0 : patience,
  );
  return { changed, left: queue.length + (isTidy ? 0 : gone.length) };
}

async function take(
  index: Index,
  source: HistoryFile,
  own: Labels | undefined,
): Promise<Conversation | void> {
  let loaded: Loaded;
  try {
    loaded = await loadHistoryFile(source);
  } catch (error) {
    if (!(error instanceof ForkmuxError)) throw error;
    return storeProblem(index, source, error.message);
  }
  const { conversation } = loaded;
  const { title, summary, tags } = labelled(loaded, own);
  const { id, turns } = conversation;
  const labels = [summary, conversation.title, tags.join(', ')].filter(Boolean) as string[];
  const chunks = [
    ...labelChunks(id, turns.length, turns.length > 0 || summary ? labels : []),
    ...turns.flatMap((turn) => chunksOf(turn)),
    ...(await subagentChunks(conversation)),
  ];
  // A subagent that was forked has the whole history, so it can stand as any other fork.
  const subagentOf = conversation.forkedFrom ? undefined : conversation.subagentOf;
  storeConversation(
    index,
    source,
    { ...conversation, title: oneLine(title, 100), tags, subagentOf },
    chunks,
  );
  return conversation;
}

async function keep(
  index: Index,
  source: HistoryFile,
  conversation: Conversation,
  config: Config,
): Promise<void> {
  try {
    await archive(conversation, config.archive);
  } catch (error) {
    storeProblem(index, source, `${source.path} could not be archived: ${messageOf(error)}`);
  }
}

/** Drops the conversations that now have neither a file nor a copy. */
function tidy(index: Index, gone: string[], { archive }: Config): void {
  for (const id of gone) removeConversation(index, id);
  for (const id of trimArchive(archive.enabled ? archive.maxMegabytes : undefined)) {
    const origin = index.value('SELECT origin FROM conversations WHERE id = ?', id);
    if (origin === 'archive') removeConversation(index, id);
  }
}

/** Each transaction leaves a segment, and a query looks for each word in each segment. */
function mergeSegments(index: Index, all: boolean): void {
  index.exec(
    all
      ? `INSERT INTO words (words) VALUES ('optimize')`
      : `INSERT INTO words (words, rank) VALUES ('usermerge', 2), ('merge', 500)`,
  );
}

/** A subagent's words count for the turn that ran it. */
async function subagentChunks({ provider, id, turns, subagents }: Conversation): Promise<Chunk[]> {
  const chunks: Chunk[][] = [];
  for (const path of subagents) {
    const log = await readConversation({ provider, id, path }).catch(() => undefined);
    const started = log?.createdAt ?? '';
    const { number = 1 } =
      turns.findLast(({ timestamp }) => timestamp <= started) ?? turns.at(-1) ?? {};
    for (const turn of log?.turns ?? []) chunks.push(chunksOf({ ...turn, number }, true));
  }
  return chunks.flat();
}

export interface RefreshOptions {
  /** Starts nothing new after this long, and waits only briefly for another writer. */
  seconds?: number;
  /** Leaves all others for later. */
  only?(source: HistoryFile): boolean;
  /** Reads these again, changed or not. */
  again?(source: HistoryFile): boolean;
  onProgress?(done: number, total: number): void;
}

export interface IndexChanges {
  /** Newest first. */
  stale: HistoryFile[];
  gone: string[];
}

export interface Refreshed {
  /** Conversations that were read or removed. */
  changed: number;
  /** Conversations that there was no time for. */
  left: number;
}
