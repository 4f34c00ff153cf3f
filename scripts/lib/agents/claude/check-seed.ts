/**
 * Inside the hook of a slash command, the transcript can be behind the conversation: /rewind is
 * not on disk yet, nor perhaps the last reply. Only the notice that the client writes after the
 * hook shows where the conversation really stands. Waiting for it would slow every fork, so the
 * fork starts at once, and checks its seed against the notice before it takes any input.
 */
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Transcript } from '../../conversation/model.ts';
import { makeFolder, parseJson, readPart, readText, sizeOf } from '../../system/files.ts';
import { processes } from '../../system/processes.ts';
import { poll } from '../../system/wait.ts';
import type { HookRun, SeedCheck, TrueHistory } from '../agent.ts';
import { linesFromEnd } from '../jsonl/tail.ts';
import { seedPath } from '../seeds.ts';
import { transcriptPath } from './files.ts';

/**
 * Inside the hook of a slash command, the transcript can be behind the conversation: /rewind is
 * not on disk yet, nor perhaps the last reply. Only the notice that the client writes after the
 * hook shows where the conversation really stands. Waiting for it would slow every fork, so the
 * fork starts at once, and checks its seed against the notice before it takes any input.
 */
export const seedCheck: SeedCheck = {
  mark: markUnchecked,
  isMarked: (id) => existsSync(uncheckedPath(id)),
  check: checkSeed,
  lengthAfter: async (run) => (await untilNotice(run))?.history?.bytes,
};

type Note = HookRun & { prompt?: string };

interface Row {
  type?: string;
  uuid?: string;
  parentUuid?: string | null;
  timestamp?: string;
  preventContinuation?: boolean;
  isMeta?: boolean;
  message?: { model?: string };
  leafUuid?: string;
  explicit?: boolean;
}

function markUnchecked(
  id: string,
  parent: Transcript & { cwd: string },
  prompt: string | undefined,
): void {
  const bytes = parent.path === seedPath(parent.id) ? 0 : sizeOf(seedPath(id));
  const since = Date.now() - process.uptime() * 1000;
  const note: Note = { parent, prompt, bytes, hook: process.pid, since };
  makeFolder(dirname(uncheckedPath(id)));
  writeFileSync(uncheckedPath(id), JSON.stringify(note), { mode: 0o600 });
}

async function checkSeed(id: string): Promise<TrueHistory | undefined> {
  const note = parseJson<Note>(readText(uncheckedPath(id)));
  if (!note) return undefined;
  rmSync(uncheckedPath(id));
  const found = await untilNotice(note);
  if (!found) return undefined;
  if (!endOfSeed(id).has(found.leaf))
    return { ...note, history: found.leaf ? found.history : undefined };
  // After a rewind to the very start, the client chains the notice to the old end all the same.
  return found.rewound && found.leaf ? note : undefined;
}

/** Waits for the hook to end and for the client to write its notice. */
async function untilNotice(note: HookRun): Promise<Notice | undefined> {
  await poll(() => !processes.info(note.hook), { seconds: 20, every: 10 });
  return poll(() => findNotice(note), { seconds: 1.5, every: 10 });
}

interface Notice {
  /** The last message before it. */
  leaf: string | null;
  rewound: boolean;
  history: TrueHistory['history'];
}

function findNotice({ parent, bytes, since }: Note): Notice | undefined {
  const path = transcriptPath(parent.id, parent.cwd);
  if (!path) return undefined;
  const rows = new Map<string, Row>();
  let notice: Row | undefined;
  let end = bytes;
  let rewound = false;
  const added = readPart(path, bytes, Math.max(0, sizeOf(path) - bytes));
  for (let at = 0, next; (next = added.indexOf(10, at) + 1) > 0; at = next) {
    const row = parseJson<Row>(added.toString('utf8', at, next));
    if (row?.uuid && notice) break;
    if (row?.uuid) rows.set(row.uuid, row);
    if (row?.preventContinuation && Date.parse(row.timestamp ?? '') >= since) notice = row;
    rewound ||= Boolean(notice && row?.explicit && /^[0-]+$/.test(row.leafUuid ?? ''));
    end = bytes + next;
  }
  if (!notice) return undefined;
  let leaf = notice.parentUuid ?? null;
  for (let row; (row = rows.get(leaf ?? '')) && !isDialogue(row); rows.delete(row.uuid!))
    leaf = row.parentUuid ?? null;
  return { leaf, rewound, history: { path, bytes: end } };
}

/** The seed's last message and the records that follow it. */
function endOfSeed(id: string): Set<string | null> {
  const uuids = new Set<string | null>();
  for (const line of linesFromEnd(seedPath(id))) {
    const row = parseJson<Row>(line);
    if (row?.uuid) uuids.add(row.uuid);
    if (row && isDialogue(row)) return uuids;
  }
  return uuids.add(null);
}

// As it resumes an unfinished turn, the client adds messages of its own, and so will the fork's.
const isDialogue = ({ type, isMeta, message }: Row): boolean =>
  type === 'user' ? !isMeta : type === 'assistant' && message?.model !== '<synthetic>';

/** Exists while a seed has yet to be checked. */
export const uncheckedPath = (id: string): string => `${seedPath(id)}.unsettled`;
