import { readConversation } from '../../agents/read.ts';
import { agentOf } from '../../agents/registry.ts';
import type { HistoryFile } from '../../archive/history-files.ts';
import { labelled } from '../../archive/load.ts';
import { readCopy } from '../../archive/manifest.ts';
import type { Labels } from '../../archive/notes.ts';
import type { Known } from '../../archive/write.ts';
import { conclusionOf, type Conversation, type Turn } from '../../conversation/model.ts';
import { type checkoutFinder, inProject, remoteName, remoteOf } from '../../git/project.ts';
import { bestEffort, ForkmuxError } from '../../system/errors.ts';
import { isFolder, sizeOf } from '../../system/files.ts';
import { clip, oneLine } from '../../system/text.ts';
import { deedsOf } from '../why/deeds.ts';
import { chunksOf, hashOf, labelChunks } from './chunks.ts';
import type { Index } from './database.ts';
import { dropDeeds, filesOf, storeDeeds } from './deeds.ts';
import { type Reading, readNews } from './reading.ts';
import { type Stale, turnAt } from './rows.ts';
import { keyFor, storeChunks, storeProblem, update } from './write.ts';

/** The parts of a conversation besides its subagents' logs, each of which has a number too. */
const [OWN, LABELS] = [0, 1];
const LONGEST_PROMPT = 2000;
const LONGEST_REPLY = 600;
/** Topics and centre are found again when a conversation has grown by this factor. */
const NEW_OUTLINE = 1.05;

export interface Taking {
  labels: Labels | undefined;
  /** Reads all of it, whatever the index has. */
  whole: boolean | undefined;
  checkoutOf: ReturnType<typeof checkoutFinder>;
}

/** Puts what is new in a conversation into the index. Gives what the archive needs to do likewise. */
export async function take(
  index: Index,
  source: HistoryFile,
  { labels, whole, checkoutOf }: Taking,
): Promise<{ conversation: Conversation; known: Known } | void> {
  let reading: Reading;
  try {
    reading = await readNews(index, source, whole);
  } catch (error) {
    if (!(error instanceof ForkmuxError)) throw error;
    return storeProblem(index, source, error.message);
  }
  const { conversation, from, state } = reading;
  const { id, cwd, branch, turns } = conversation;
  const key = keyFor(index, id);
  const count = from - 1 + turns.length;
  const { title, summary, tags } = labelled(reading, labels, state.headline);
  const names = [
    summary,
    conversation.title,
    tags.join(', '),
    branch?.replace(/^(main|master)$/, ''),
  ];

  storeTurns(index, key, from, turns);
  const logs = await readLogs(index, key, reading);
  const parts = [{ part: OWN, from, turns }, ...logs];
  const agent = agentOf(conversation.provider);
  const stale = reading.earlier ? [...parts, { part: LABELS, from: 0 }] : undefined;
  dropDeeds(index, key, stale);
  for (const { part, turns } of parts) {
    for (const turn of turns) {
      const at = { key, part, turn: turn.number, cwd, checkoutOf };
      storeDeeds(index, at, deedsOf(turn, agent, cwd));
    }
  }

  const chunks = [
    ...labelChunks(
      id,
      count,
      count > 0 || summary ? (names.filter((name) => name) as string[]) : [],
    ).map((chunk) => ({ ...chunk, part: LABELS })),
    ...parts.flatMap(({ part, turns }) =>
      turns.flatMap((turn) => chunksOf(turn, part !== OWN)).map((chunk) => ({ ...chunk, part })),
    ),
  ];
  // A subagent that was forked has the whole history, so it can stand as any other fork.
  const subagentOf = conversation.forkedFrom ? undefined : conversation.subagentOf;
  storeChunks(index, { key, id, subagentOf }, chunks, stale);

  const before = index.all<Before>(`SELECT * FROM conversations WHERE key = ?`, key)[0]!;
  const { remote, ...place } = placeOf(reading, before, checkoutOf);
  const born = Math.min(before.born ?? Infinity, reading.copy?.born ?? source.bornAt);
  const updated = isoTime(conversation.updatedAt) ?? new Date(source.changedAt).toISOString();
  const bytes = state.file?.bytes ?? source.changedAt;
  const hasOutline = reading.earlier && bytes < (before.outline ?? 0) * NEW_OUTLINE;
  update(index, key, {
    ...{ stamp: source.stamp, origin: source.origin, path: conversation.path, problem: null },
    ...{
      provider: conversation.provider,
      subagent_of: subagentOf,
      born,
      cwd,
      branch,
      remote,
      ...place,
    },
    ...{ title: oneLine(title, 100), tags: JSON.stringify(tags), files: filesOf(index, key) },
    ...{ turns: count, skipped_lines: conversation.skippedLines },
    ...{ updated_at: updated, created_at: isoTime(conversation.createdAt) ?? updated },
    // The old topics stay until a worker comes, which may be only after the next turn.
    ...(!hasOutline && { outline: bytes, topics_due: 1 }),
  });
  index.run('REPLACE INTO readings VALUES (?, ?)', key, JSON.stringify(state));
  return { conversation, known: { born, ...place, relatives: () => relativesOf(index, key) } };
}

interface Before {
  cwd: string | null;
  project: string | null;
  place: string | null;
  remote: string | null;
  born: number | null;
  outline: number | null;
}

/** Once a worktree is removed, only what was noted before says whose it was. */
function placeOf(
  { conversation: { cwd, remote, id }, copy }: Reading,
  before: Before,
  checkoutOf: Taking['checkoutOf'],
): Partial<Record<'project' | 'place' | 'remote', string>> {
  if (!cwd) return {};
  const checkout = checkoutOf(cwd);
  const address = (checkout && remoteOf(checkout)) ?? remote;
  const named = { remote: address && remoteName(address) };
  const noted = isFolder(cwd)
    ? undefined
    : [before, copy ?? bestEffort(() => readCopy(id))].find(
        (each) => each?.cwd === cwd && each.project,
      );
  if (noted) return { ...named, project: noted.project!, place: noted.place! };
  return { ...named, project: checkout?.project, place: checkout && inProject(cwd, checkout) };
}

function storeTurns(index: Index, key: number, from: number, turns: Turn[]): void {
  index.run('DELETE FROM turns WHERE conversation = ? AND number >= ?', key, from);
  for (const turn of turns) {
    const { number, id, timestamp, endedAt, start, prompt } = turn;
    index.run(
      'INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, ?)',
      ...[key, number, id, timestamp, start ? JSON.stringify(start) : null],
      ...[clip(prompt, LONGEST_PROMPT), clip(conclusionOf(turn).trim(), LONGEST_REPLY)],
      endedAt ?? null,
    );
  }
}

/** The subagents' logs that are new, changed or gone. Each counts for the turn that started it. */
async function readLogs(
  index: Index,
  key: number,
  { conversation: { provider, id, subagents }, from, earlier, state }: Reading,
): Promise<(Stale & { turns: Turn[] })[]> {
  const logs = [];
  for (const path of new Set([...subagents, ...Object.keys(earlier?.logs ?? {})])) {
    const [known, bytes] = [earlier?.logs[path], sizeOf(path)];
    if (known?.bytes === bytes && known.turn < from) {
      state.logs[path] = known;
      continue;
    }
    const log = await readConversation({ provider, id, path }, { detailed: true }).catch(() => {});
    const number = turnAt(index, key, log?.createdAt);
    if (log) state.logs[path] = { bytes, turn: number };
    const turns = (log?.turns ?? []).map((turn) => ({ ...turn, number }));
    logs.push({ part: LABELS + 1 + (hashOf('', path) % 2 ** 31), from: 0, turns });
  }
  return logs;
}

/** The others of its family, by how many chunks they share with it. */
function relativesOf(index: Index, key: number): string[] {
  return index
    .all<{ id: string }>(
      `SELECT id FROM holds own JOIN holds other USING (chunk) JOIN conversations ON key = other.conversation
       WHERE own.conversation = ?1 AND key != ?1 GROUP BY key ORDER BY count(*) DESC, key`,
      key,
    )
    .map(({ id }) => id);
}

const isoTime = (time: string | undefined): string | undefined =>
  new Date(time ?? NaN).toJSON() ?? undefined;
