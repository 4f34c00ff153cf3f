import type { Thread } from '../agents/agent.ts';
import { readConversation } from '../agents/read.ts';
import { agentOf, AGENTS } from '../agents/registry.ts';
import { seedPath } from '../agents/seeds.ts';
import type { Caller } from '../conversation/caller.ts';
import { HOOK_ROOM, MOD_ROOM } from '../conversation/inbox.ts';
import type {
  Conversation,
  Point,
  Provider,
  ReadOptions,
  Transcript,
} from '../conversation/model.ts';
import { ForkmuxError } from '../system/errors.ts';
import { shortPath } from '../system/paths.ts';
import { poll } from '../system/wait.ts';
import type { Pane } from '../tmux/panes.ts';
import { ROOT_NAME } from '../tree/names.ts';
import type { Node } from '../tree/node.ts';
import { parentOf } from '../tree/tree.ts';
import { ownConversation } from './caller.ts';
import { type LiveTree, statusOf } from './live-tree.ts';
import type { Live } from './survey.ts';

/** A conversation that a command acts on, in the tree or not, open or not. */
export interface Source {
  provider: Provider;
  id: string;
  cwd: string;
  /** Absent while nothing has been said in it. */
  transcript?: Transcript;
  node?: Node;
  live?: Live;
  pane?: Pane;
  /** The front end's thread by which it was named. */
  thread?: Thread;
  /** It is only a folder, which stands in for a parent, and has no model to tell. */
  isFolder?: boolean;
}

export function ownSource(liveTree: LiveTree, caller: Caller): Source | undefined {
  const { id, live, node } = ownConversation(liveTree, caller);
  if (live) return describe(live, live, node);
  if (node && node.id === id) return sourceOf(liveTree, node);
  return id ? describe({ ...caller.conversation!, cwd: caller.cwd }) : undefined;
}

/** The conversation with exactly this id, if it is in the tree or open. */
export function knownSource(liveTree: LiveTree, id: string): Source | undefined {
  const node = liveTree.tree.get(id);
  if (node) return sourceOf(liveTree, node);
  const live = liveTree.running.find((live) => live.id === id);
  return live && describe(live, live);
}

export function parentSource(liveTree: LiveTree, fork: Source): Source {
  const parent = fork.node && parentOf(liveTree.tree, fork.node);
  if (parent) return sourceOf(liveTree, parent);
  throw new ForkmuxError(
    'at_root',
    `"${nameOf(fork)}" is the root of its tree, so it has no parent. Name a fork; forkmux tree lists them.`,
  );
}

export function sourceOf(liveTree: LiveTree, node: Node): Source {
  const { live, pane } = statusOf(liveTree, node);
  return { ...describe(live ?? node, live, node), pane };
}

function describe(
  { provider, id, cwd }: Pick<Source, 'provider' | 'id' | 'cwd'>,
  live?: Live,
  node?: Node,
): Source {
  // A node of an agent that this release lacks can still be listed and closed.
  const path = AGENTS[provider]?.historyOf(id, cwd);
  return {
    provider,
    id,
    cwd,
    transcript: path ? { provider, id, path } : undefined,
    node,
    live,
    pane: live?.pane,
  };
}

/** How long after a reply its last record may still be on its way to disk. */
const FLUSH_MS = 1500;

/** How much text its model can be given with one prompt. */
export const roomOf = ({ live }: Pick<Source, 'live'>): number =>
  live?.report ? MOD_ROOM : HOOK_ROOM;

export const nameOf = ({ node, isFolder, cwd }: Source): string =>
  isFolder ? shortPath(cwd) : (node?.name ?? ROOT_NAME);

/** The conversation's id, after those that its node held before /clear or /resume. */
export const idsOf = ({ id, node }: Pick<Source, 'id' | 'node'>): string[] => [
  ...(node?.earlier_ids ?? []),
  id,
];

/**
 * A conversation as it stands. Undefined while nothing has been said. Give `since` after a prompt:
 * a quick turn can end before any of it is on disk.
 */
export async function conversationOf(source: Source, since = 0): Promise<Conversation | undefined> {
  const { transcript, live } = source;
  if (!transcript) return undefined;
  const upTo = await historyEnd(source);
  let conversation: Conversation | undefined;
  const seconds = live?.state === 'idle' ? (live.changedAt + FLUSH_MS - Date.now()) / 1000 : 0;
  const isWhole = async (): Promise<boolean> => {
    conversation = await readOrItsSuccessor(transcript, { upTo, withoutResults: true });
    const last = conversation.turns.at(-1);
    return last ? last.complete && !(Date.parse(last.timestamp) < since) : !since;
  };
  await poll(isWhole, { seconds });
  return conversation;
}

/** Where an open conversation's history ends, if not at the end of its transcript. */
export async function historyEnd({
  provider,
  transcript,
  live,
}: Source): Promise<Point | undefined> {
  return live && transcript && agentOf(provider).endOf?.(live, transcript.path);
}

/** A seed goes, at any moment, once the fork has a transcript of its own. */
async function readOrItsSuccessor(
  transcript: Transcript,
  options: ReadOptions,
): Promise<Conversation> {
  const { provider, id, path } = transcript;
  if (path !== seedPath(id)) return readConversation(transcript, options);
  const read = (): Promise<Conversation> =>
    readConversation({ provider, id, path: agentOf(provider).historyOf(id) ?? path }, options);
  return read().catch(read);
}
