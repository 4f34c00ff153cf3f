import { setImmediate as nextTurn } from 'node:timers/promises';
import type { HistoryFile } from '../../archive/history-files.ts';
import { readNotes } from '../../archive/notes.ts';
import { archive, trimArchive } from '../../archive/write.ts';
import type { Config } from '../../config/schema.ts';
import { checkoutFinder } from '../../git/project.ts';
import { messageOf } from '../../system/errors.ts';
import { pause } from '../../system/wait.ts';
import type { Index } from './database.ts';
import { take } from './take.ts';
import { removeConversation, storeProblem } from './write.ts';

/** How long one transaction goes on: all that a kill can lose, or another writer must wait. */
const BATCH_MS = 500;
/** After this many rows have changed, the keyword index is merged into one segment. */
const MANY = 20_000;
/** So many conversations may wait to be archived while the next is read. */
const MOST_WAITING = 4;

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

  const rowsChanged = (): number => index.value('SELECT total_changes()')!;
  const rowsBefore = rowsChanged();
  let queue = stale;
  async function batch(): Promise<void> {
    const notes = readNotes();
    const checkoutOf = checkoutFinder();
    const copies = [Promise.resolve()];
    const end = Date.now() + BATCH_MS;
    try {
      while (queue.length > 0 && Date.now() < end) {
        const source = queue[0]!;
        queue = queue.slice(1);
        if (isDone(source) || notes.forgotten.has(source.id)) continue;
        const labels = notes.labels.get(source.id);
        const taken = await take(index, source, { labels, whole: again?.(source), checkoutOf });
        // It is compressed on another thread while this one goes on. One may be the base of the next.
        if (taken?.conversation.path === source.path && source.origin === 'agent') {
          const keep = (): Promise<void> =>
            archive(taken.conversation, taken.known, config.archive).catch((error: unknown) =>
              storeProblem(
                index,
                source,
                `${source.path} could not be archived: ${messageOf(error)}`,
              ),
            );
          copies.push(copies.at(-1)!.then(keep));
        }
        await copies.at(-1 - MOST_WAITING);
        await nextTurn();
        onProgress?.(stale.length - queue.length, stale.length);
      }
    } finally {
      await copies.at(-1);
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
    async () => {
      await tidy(index, gone, config);
      const isMuch = rowsChanged() - rowsBefore >= MANY;
      if (queue.length === 0 && (isMuch || !seconds)) mergeSegments(index, isMuch);
    },
    queue.length > 0 ? 0 : patience,
  );
  return { changed, left: queue.length + (isTidy ? 0 : gone.length) };
}

/** Drops the conversations that now have neither a file nor a copy. */
async function tidy(index: Index, gone: string[], { archive }: Config): Promise<void> {
  for (const id of gone) removeConversation(index, id);
  for (const id of await trimArchive(archive.enabled ? archive.maxMegabytes : undefined)) {
    const origin = index.value('SELECT origin FROM conversations WHERE id = ?', id);
    if (origin === 'archive') removeConversation(index, id);
  }
  // A worktree that was gone before it was first seen is known by its remote.
  index.exec(
    `UPDATE conversations AS lost SET (project, place) = (SELECT project, project FROM conversations
       WHERE remote = lost.remote AND project NOT NULL)
     WHERE project IS NULL AND remote IN (SELECT remote FROM conversations WHERE remote NOT NULL AND project NOT NULL)`,
  );
}

/** Each transaction leaves a segment, and a query looks for each word in each segment. */
function mergeSegments(index: Index, all: boolean): void {
  for (const table of ['words', 'lines']) {
    index.exec(
      all
        ? `INSERT INTO ${table} (${table}) VALUES ('optimize')`
        : `INSERT INTO ${table} (${table}, rank) VALUES ('usermerge', 2), ('merge', 500)`,
    );
  }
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
