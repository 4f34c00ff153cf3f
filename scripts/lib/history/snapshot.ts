import { readConversation } from '../agents/read.ts';
import { standalone } from '../archive/for-fork.ts';
import { loadConfig } from '../config/load.ts';
import type { Caller } from '../conversation/caller.ts';
import type { Conversation, Point, Turn } from '../conversation/model.ts';
import { findRepository, type Repository, whyNoProject } from '../git/repository.ts';
import { captureWhole, lastCapture } from '../git/shadow/capture.ts';
import { knownDifferences, reversed, withEdits } from '../git/shadow/edits.ts';
import { type Files, filesIn, leftOutOf, notesOf, reasonUnseen } from '../git/shadow/files.ts';
import { asCommitted, committed } from '../git/shadow/filters.ts';
import { editTree } from '../git/shadow/trees.ts';
import {
  cutBack,
  readSnapshots,
  type SavedFiles,
  type Snapshot,
  storeSnapshot,
} from '../git/snapshots.ts';
import type { FilePlan } from '../git/write/plan.ts';
import { withWriter } from '../git/write/writer.ts';
import { loadLiveTree } from '../live/live-tree.ts';
import { conversationOf, historyEnd, type Source } from '../live/source.ts';
import { findSource } from '../resolve/resolve.ts';
import { relativesOf } from '../resolve/snapshot.ts';
import { codeOf, ForkmuxError, messageOf, UsageError } from '../system/errors.ts';
import { sizeOf } from '../system/files.ts';
import { warn } from '../system/output.ts';
import { oneLine } from '../system/text.ts';
import { pause } from '../system/wait.ts';
import { startWorker } from '../system/workers.ts';
import { checkName, freeName } from '../tree/names.ts';

/** The most that large files add to a snapshot that the user asks for. */
const MOST_LARGE_BYTES = 100_000_000;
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
  const [repository, conversation] = await Promise.all([
    findRepository(source.cwd),
    conversationOf(source),
  ]);
  if (!repository && !conversation) {
    throw new ForkmuxError(
      'nothing_to_save',
      `Nothing has been said in conversation ${source.id}, and ${source.cwd} ${await whyNoProject(source.cwd)}. Take a snapshot after the first turn.`,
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
  const end = await historyEnd(source);
  const saveWith = (files?: Omit<Moment, 'conversation'>): Promise<Snapshot> =>
    save(source, { ...files, conversation, end }, nameAmong, { automatic: false });
  const saved = await (repository
    ? withWriter(repository.common, async () =>
        saveWith(await momentOf(repository, await captureWhole(repository, MOST_LARGE_BYTES))),
      )
    : saveWith());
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
  files?: SavedFiles;
  /** The files as a tree of the user's repository. */
  restorable?: string;
  conversation: Conversation | undefined;
  /** Where the transcript ended then, if not where it ends now. */
  end?: Point;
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
  return save(source, moment, nameAmong, {
    automatic: true,
    only_copy: event === 'undo' || undefined,
  });
}

/** Saves the files that a plan is about to change, and gives the snapshot's name. */
export async function snapshotBeforeWrite(
  event: 'merge' | 'undo',
  source: Source,
  { target, now, edits }: FilePlan,
): Promise<string> {
  // Large files count only where they are to be replaced, and then stay out of the repository.
  const small = lastCapture(target.common, target.root) ?? now;
  const replaced = edits.filter(({ path, before }) => before && reasonUnseen(notesOf(small), path));
  const [{ files, restorable }, all, conversation] = await Promise.all([
    momentOf(target, small),
    withEdits(small, replaced.map(reversed)),
    conversationOf(source),
  ]);
  return (
    await snapshotBefore(event, source, { files: { ...files!, ...all }, restorable, conversation })
  ).name;
}

/**
 * A snapshot's files: those that the folder has just been seen to hold, or earlier ones. The copy in
 * the repository goes through its filters, and is left out if one of them fails.
 */
export async function momentOf(
  repository: Repository,
  now: Files,
  then: Files & { overtaken?: boolean } = now,
): Promise<Omit<Moment, 'conversation'>> {
  const { root, head } = repository;
  const left_out = leftOutOf(then).slice(0, 20);
  const files = { ...filesIn(then), root, head, bytes: 0, left_out, overtaken: then.overtaken };
  try {
    const { tree, bytes } = await asCommitted(repository, now);
    const since = await committed(
      repository,
      then === now ? [] : await knownDifferences(now, then),
    );
    return { files: { ...files, bytes }, restorable: await editTree(root, tree, since) };
  } catch (error) {
    if (codeOf(error) !== 'git_failed') throw error;
    warn(`The snapshot is whole, but git restore cannot reach it. ${messageOf(error)}`);
    return { files };
  }
}

async function save(
  { provider, id, cwd }: Pick<Source, 'provider' | 'id' | 'cwd'>,
  { files, restorable, conversation, end }: Moment,
  nameAmong: (others: Snapshot[]) => string,
  kind: Pick<Snapshot, 'automatic' | 'only_copy'>,
): Promise<Snapshot> {
  const last: Turn | undefined = conversation?.turns.at(-1);
  return storeSnapshot(
    {
      nameAmong,
      sources:
        conversation && last ? await standalone(conversation.id, partsOf(conversation, end)) : [],
      ...kind,
      created_at: new Date().toISOString(),
      provider,
      conversation: id,
      cwd,
      ...pointAt(last),
      files,
      restorable,
    },
    loadConfig(),
  );
}

/** The files that hold a conversation up to `end`, the one that has the end first. */
function partsOf({ path: own, inherited = [] }: Conversation, end?: Point): Required<Point>[] {
  const path = end?.path ?? own;
  const at = inherited.findIndex((part) => part.path === path);
  return [
    { path, bytes: end?.bytes ?? sizeOf(path) },
    ...(at < 0 ? inherited : inherited.slice(0, at)),
  ];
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
