import type { Thread } from '../agents/agent.ts';
import type { Caller } from '../conversation/caller.ts';
import type { Transcript } from '../conversation/model.ts';
import { callerAt, isPaneId, paneById } from '../live/caller.ts';
import { type LiveTree, readLiveTree } from '../live/live-tree.ts';
import { latestId } from '../live/reconcile.ts';
import { knownSource, ownSource, type Source } from '../live/source.ts';
import { isHitNumber, lastHit } from '../search/last-hits.ts';
import { codeOf, ForkmuxError } from '../system/errors.ts';
import { shortPath } from '../system/paths.ts';
import { oneLine } from '../system/text.ts';
import type { Node } from '../tree/node.ts';
import { isOnlyThread, sourceOfMatch } from './history.ts';
import { lookUpId, type Match } from './ids.ts';
import { sourceNamed } from './names.ts';

interface Asking {
  liveTree: LiveTree;
  caller: Caller;
  /** Names are looked up in this one's tree first. */
  viewer: Caller;
}

type LookUp = (ref: string, asking: Asking) => Match | undefined | Promise<Match | undefined>;

/** What a word can be, in order. The first that answers wins, and one that finds several refuses. */
const LOOK_UPS: LookUp[] = [
  function byPane(ref, { liveTree, caller }) {
    return isPaneId(ref) ? callerMatch(liveTree, ref, caller) : undefined;
  },
  function byIdInUse(ref, { liveTree }) {
    const source = knownSource(liveTree, ref);
    return source && { id: ref, source };
  },
  function byName(ref, { liveTree, viewer }) {
    const source = sourceNamed(liveTree, ref, viewer);
    return source && { id: source.id, source };
  },
  function byHitNumber(ref, { liveTree, caller }) {
    return isHitNumber(ref) ? lookUpId(lastHit(Number(ref), caller).id, liveTree) : undefined;
  },
  function byPathOrAnyId(ref, { liveTree }) {
    return lookUpId(ref, liveTree);
  },
];

/**
 * The conversation that a word means, for every command. Without one, the caller's: there is no
 * guessing. `from` is the conversation that the command is run for, in whose tree a name counts.
 */
async function findMatch(
  liveTree: LiveTree,
  ref: string | undefined,
  caller: Caller,
  from?: string,
): Promise<Match> {
  if (ref === undefined) return callerMatch(liveTree, undefined, caller);
  const asking = { liveTree, caller, viewer: await viewerOf(liveTree, from, caller) };
  for (const lookUp of LOOK_UPS) {
    const match = await lookUp(ref, asking);
    if (match) return continued(match, liveTree);
  }
  throw new ForkmuxError(
    'unknown_id',
    `"${oneLine(ref)}" is no fork's name and no conversation's id. forkmux tree --all lists forks, and forkmux search finds conversations.`,
  );
}

/** An id that the client has left behind means the conversation as it went on. */
async function continued(match: Match, liveTree: LiveTree): Promise<Match> {
  const known = match.source ?? match.files?.[0];
  const id = known && !match.source?.live ? latestId(known) : match.id;
  const later = id === match.id ? undefined : await lookUpId(id, liveTree);
  if (!later) return match;
  const node = later.source?.node ?? match.source?.node;
  return node ? { ...later, source: { ...(await sourceOfMatch(later)), node } } : later;
}

/** That conversation with its history, wherever that is kept. */
export async function findSource(
  liveTree: LiveTree,
  ref: string | undefined,
  caller: Caller,
  from?: string,
): Promise<Source> {
  return sourceOfMatch(await findMatch(liveTree, ref, caller, from));
}

/** The conversation that a command is run for. Undefined in a plain shell. */
export async function optionalSource(
  liveTree: LiveTree,
  from: string | undefined,
  caller: Caller,
): Promise<Source | undefined> {
  return from === undefined ? ownSource(liveTree, caller) : findSource(liveTree, from, caller);
}

/** For a command that needs a node of the tree. */
export async function findNode(
  liveTree: LiveTree,
  ref: string,
  caller: Caller,
  from?: string,
): Promise<Node> {
  const match = await findMatch(liveTree, ref, caller, from).catch((error: unknown) => {
    if (!['unknown_id', 'unknown_hit', 'no_conversation'].includes(codeOf(error) ?? ''))
      throw error;
  });
  if (match?.source?.node) return match.source.node;
  throw isPaneId(ref)
    ? new ForkmuxError(
        'no_fork',
        `Pane ${ref} is not a fork or the parent of one. Give a name; forkmux tree lists them.`,
      )
    : new ForkmuxError(
        'unknown_node',
        `No fork is named "${oneLine(ref)}". forkmux tree --all lists them.`,
      );
}

/** For a command that goes by the index or by its own records. It reads no history and writes nothing. */
export async function findId(ref: string | undefined, caller: Caller): Promise<string> {
  if (ref === undefined && caller.inHook && caller.conversation) return caller.conversation.id;
  return (await findMatch(await readLiveTree(), ref, caller)).id;
}

/** Where to read what was said: a transcript, or a front end's thread that has none. */
export type Readable = Transcript | { path?: undefined; thread: Thread };

export async function findReadable(
  liveTree: LiveTree,
  ref: string,
  caller: Caller,
): Promise<Readable> {
  const match = await findMatch(liveTree, ref, caller);
  return isOnlyThread(match) ? { thread: match.thread! } : transcriptIn(await sourceOfMatch(match));
}

export function transcriptIn({ id, transcript }: Source): Transcript {
  if (transcript) return transcript;
  throw new ForkmuxError('empty', `Nothing has been said in ${id}. Try again once it has a turn.`);
}

async function viewerOf(
  liveTree: LiveTree,
  from: string | undefined,
  caller: Caller,
): Promise<Caller> {
  if (from === undefined || isPaneId(from)) return callerAt(caller, from);
  const { provider, id } = await findSource(liveTree, from, caller);
  return { cwd: caller.cwd, conversation: { provider, id } };
}

function callerMatch(liveTree: LiveTree, pane: string | undefined, caller: Caller): Match {
  const source = ownSource(liveTree, callerAt(caller, pane));
  if (source) return { id: source.id, source };
  const cause = !pane
    ? 'This is not run from a conversation or from its tmux pane.'
    : paneById(liveTree, pane)
      ? `No conversation is open in pane ${pane}.`
      : `There is no tmux pane ${pane}.`;
  const candidates = liveTree.running.map(({ id, cwd, pane }) =>
    [`  --from ${id}`, liveTree.tree.get(id)?.name, pane?.id, shortPath(cwd)]
      .filter(Boolean)
      .join('  '),
  );
  const cure =
    candidates.length > 0
      ? 'Say which of these you mean:'
      : 'None is open. Start one, or give a past one with --from ID.';
  throw new ForkmuxError('no_conversation', [`${cause} ${cure}`, ...candidates].join('\n'));
}
