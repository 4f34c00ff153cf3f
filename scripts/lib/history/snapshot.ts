import { readConversation } from '../agents/read.ts';
import { loadConfig } from '../config/load.ts';
import type { Caller } from '../conversation/caller.ts';
import type { Conversation, Turn } from '../conversation/model.ts';
import { type Capture, captureFiles } from '../git/capture.ts';
import { findRepository, type Repository } from '../git/repository.ts';
import {
  cutBack,
  readSnapshots,
  type SavedFiles,
  type Snapshot,
  storeSnapshot,
} from '../git/snapshots.ts';
import { loadLiveTree } from '../live/live-tree.ts';
import { conversationOf, historyEnd, type Source } from '../live/source.ts';
import { findSource } from '../resolve/resolve.ts';
import { relativesOf } from '../resolve/snapshot.ts';
import { ForkmuxError, UsageError } from '../system/errors.ts';
import { sizeOf } from '../system/files.ts';
import { oneLine } from '../system/text.ts';
import { pause } from '../system/wait.ts';
import { startWorker } from '../system/workers.ts';
import { checkName, freeName } from '../tree/names.ts';

/** The most that untracked files add to one snapshot, so that a data set does not bloat .git. */
const MOST_NEW_BYTES = 100_000_000;
const REWIND_MS = 2000;

export interface SnapshotRequest {
  /** By default, `snapshot-1`, `snapshot-2`… */
  name?: string;
  from?: string;
}

/** Saves the conversation's point and its working files. */
export async function snapshot({ name, from }: SnapshotRequest, caller: Caller): Promise<Snapshot> {
  const chosen = name === undefined ? undefined : checkSnapshotName(name);
  const liveTree = await loadLiveTree();
  const source = await findSource(liveTree, from, caller);
  const relatives = relativesOf(liveTree.tree, source);
  const [files, conversation] = await Promise.all([filesIn(source.cwd), conversationOf(source)]);
  if (!files && !conversation) {
    throw new ForkmuxError(
      'nothing_to_save',
      `Nothing has been said in conversation ${source.id}, and ${source.cwd} is not in a git repository. Take a snapshot after the first turn.`,
    );
  }
  const nameAmong = (others: Snapshot[]): string => {
    const names = others
      .filter((other) => relatives.has(other.conversation))
      .map((other) => other.name);
    if (chosen === undefined) return freeName('snapshot-1', (free) => names.includes(free));
    if (!names.includes(chosen)) return chosen;
    throw new ForkmuxError(
      'name_taken',
      `There is already a snapshot named "${chosen}". Choose another name, or delete it with forkmux snapshots --delete ${chosen}.`,
    );
  };
  const saved = await save(
    source,
    { files, conversation, bytes: (await historyEnd(source))?.bytes },
    nameAmong,
    false,
  );
  if (caller.inHook && !caller.viaMod && saved.history)
    startWorker('snapshot-rewind', [saved.id, conversation!.path]);
  return saved;
}

/**
 * A /rewind reaches the transcript only after the next input has been handled. If that input was
 * /snapshot, the turns that were rewound are taken out of it again.
 */
export async function followRewind(id: string, path: string): Promise<void> {
  await pause(REWIND_MS);
  const saved = readSnapshots().find((each) => each.id === id);
  if (!saved) return;
  const { turns } = await readConversation(
    { provider: saved.provider, id: saved.conversation, path },
    { withoutResults: true },
  );
  const last = turns.findLast(
    ({ timestamp }) => Date.parse(timestamp) <= Date.parse(saved.created_at),
  );
  if ((last?.number ?? 0) < saved.turn && !last?.end.path)
    await cutBack(saved, pointAt(last), last?.end.bytes ?? 0);
}

export interface Moment {
  files: SavedFiles | undefined;
  conversation: Conversation | undefined;
  /** Where the transcript ended then, if not where it ends now. */
  bytes?: number;
}

/** Saves `auto-before-<event>-<epoch>-<n>`. */
export function snapshotBefore(
  event: 'correction' | 'turn' | 'merge' | 'undo',
  source: Pick<Source, 'provider' | 'id' | 'cwd'>,
  moment: Moment,
): Promise<Snapshot> {
  const stem = `auto-before-${event}-`;
  const nameAmong = (others: Snapshot[]): string => {
    const dated = `${stem}${Math.floor(Date.now() / 1000)}-`;
    const rivals = others.filter(
      ({ name, conversation }) =>
        name.startsWith(dated) || (conversation === source.id && name.startsWith(stem)),
    );
    return (
      dated + (Math.max(0, ...rivals.map(({ name }) => Number(name.split('-').at(-1)) || 0)) + 1)
    );
  };
  return save(source, moment, nameAmong, true);
}

/** Undefined outside git. */
export async function filesIn(cwd: string): Promise<SavedFiles | undefined> {
  const repository = await findRepository(cwd);
  if (!repository) return undefined;
  return savedFiles(repository, await captureFiles(repository, { newBytes: MOST_NEW_BYTES }));
}

export function savedFiles(
  { root, common, head }: Repository,
  { tree, bytes, leftOut }: Capture,
): SavedFiles {
  return { root, common, head, tree, bytes, left_out: leftOut.slice(0, 20) };
}

function save(
  { provider, id, cwd }: Pick<Source, 'provider' | 'id' | 'cwd'>,
  { files, conversation, bytes }: Moment,
  nameAmong: (others: Snapshot[]) => string,
  automatic: boolean,
): Promise<Snapshot> {
  const last: Turn | undefined = conversation?.turns.at(-1);
  const own = conversation && {
    path: conversation.path,
    bytes: bytes ?? sizeOf(conversation.path),
  };
  return storeSnapshot(
    {
      nameAmong,
      sources: own && last ? [own, ...(conversation.inherited ?? [])] : [],
      automatic,
      created_at: new Date().toISOString(),
      provider,
      conversation: id,
      cwd,
      ...pointAt(last),
      files,
    },
    loadConfig(),
  );
}

const pointAt = (turn: Turn | undefined): Pick<Snapshot, 'turn' | 'turn_id' | 'prompt'> => ({
  turn: turn?.number ?? 0,
  turn_id: turn?.id,
  prompt: turn && oneLine(turn.prompt),
});

function checkSnapshotName(typed: string): string {
  if (!/^\d+$/.test(typed)) return checkName(typed, 'snapshot');
  throw new UsageError(
    `"${typed}" cannot name a snapshot, as --at would take it for a turn. Add a letter: v${typed}.`,
    'bad_name',
  );
}
