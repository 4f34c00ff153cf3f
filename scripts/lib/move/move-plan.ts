import { basename, dirname, join } from 'node:path';
import { conversationsIn } from '../agents/by-folder.ts';
import { agentOf, AGENTS } from '../agents/registry.ts';
import type { Caller } from '../conversation/caller.ts';
import type { Provider } from '../conversation/model.ts';
import { type LiveTree, loadLiveTree, statusOf } from '../live/live-tree.ts';
import { findSource } from '../resolve/resolve.ts';
import { ForkmuxError } from '../system/errors.ts';
import { realPath } from '../system/files.ts';
import { isWithin, shortPath, userPath } from '../system/paths.ts';
import { ancestry } from '../system/processes.ts';
import { shellLine } from '../system/text.ts';
import { type Destination, destinationOf, homeFolderOf } from './destination.ts';
import { moveMemory } from './memory.ts';

export interface MoveRequest extends Destination {
  from?: string;
  /** Move every conversation of this folder and of those under it, in place of one. */
  project?: string;
}

/** Plain data, which `--dry-run` prints. */
export interface MovePlan {
  from: string;
  to: string;
  project: boolean;
  conversations: Step[];
  /** Those of a project that their agent files under no folder, and so stay as they are. */
  codex_threads: string[];
  /** One of them runs this command, so the move has to outlive it. */
  deferred: boolean;
}

export interface Step {
  id: string;
  provider: Provider;
  from: string;
  to: string;
  /** Absent while nothing has been said in it. */
  path?: string;
}

export async function planMove(request: MoveRequest, caller: Caller): Promise<MovePlan> {
  const to = destinationOf(request, caller.cwd);
  const liveTree = await loadLiveTree();
  const plan =
    request.project === undefined
      ? await planOne(liveTree, request.from, to, caller)
      : await planProject(liveTree, userPath(request.project, caller.cwd), to);
  for (const step of plan.conversations) checkMovable(liveTree, step);
  const above = [...ancestry(process.pid)];
  const deferred = liveTree.running.some(
    ({ id, pid }) => above.includes(pid) && plan.conversations.some((step) => step.id === id),
  );
  return { ...plan, to, project: request.project !== undefined, deferred };
}

type Steps = Pick<MovePlan, 'from' | 'conversations' | 'codex_threads'>;

async function planOne(
  liveTree: LiveTree,
  ref: string | undefined,
  to: string,
  caller: Caller,
): Promise<Steps> {
  const source = await findSource(liveTree, ref, caller);
  const { id, provider } = source;
  const { title, filing } = agentOf(provider);
  if (!filing) {
    throw new ForkmuxError(
      'unsupported',
      `${id} is a ${title} thread, whose file cannot be rewritten. Continue it in the other folder with: ${shellLine(['forkmux', 'copy', to, '--from', id])}`,
    );
  }
  const path = filing.fileOf(id, source.cwd);
  if (!path && !source.node && !source.live) {
    throw new ForkmuxError(
      'no_history',
      `${title} no longer has ${id}, so there is nothing to move. forkmux copy makes it anew from the archive.`,
    );
  }
  const from = await homeFolderOf(source);
  const isThere = from === to && (!path || dirname(path) === filing.projectOf(to));
  return {
    from,
    conversations: isThere ? [] : [{ id, provider, from, to, path }],
    codex_threads: [],
  };
}

async function planProject(liveTree: LiveTree, typed: string, to: string): Promise<Steps> {
  // The old name is often left behind as a link to the new one.
  const from =
    realPath(typed) === to ? join(realPath(dirname(typed)), basename(typed)) : realPath(typed);
  if (from === to)
    throw new ForkmuxError(
      'same_folder',
      `Both paths are ${to}. Give the old name, then the new one.`,
    );
  const isLeft = (cwd: string): boolean =>
    isWithin(from, cwd) && !(isWithin(from, to) && isWithin(to, cwd));
  const steps = new Map<string, Step>();
  const unwritten = [...liveTree.tree.values(), ...liveTree.running]
    .filter(({ id, provider, cwd }) => {
      const filing = AGENTS[provider]?.filing;
      return filing && isLeft(cwd) && !filing.fileOf(id, cwd);
    })
    .map(({ id, provider, cwd }) => ({ id, provider, cwd, path: undefined }));
  const codex_threads: string[] = [];
  for (const { id, provider, cwd, path } of [
    ...unwritten,
    ...(await conversationsIn(from, true)),
  ]) {
    if (!isLeft(cwd)) continue;
    if (!agentOf(provider).filing) codex_threads.push(id);
    else steps.set(id, { id, provider, from: cwd, to: join(to, cwd.slice(from.length)), path });
  }
  // Run again with --with-memory, it fetches what stayed behind.
  if (steps.size + codex_threads.length + moveMemory({ from, to }).left.length === 0) {
    throw new ForkmuxError(
      'no_conversation',
      `No conversation is held in ${shortPath(from)}. Give the folder's old name first; forkmux sessions FOLDER lists what a folder has.`,
    );
  }
  return { from, conversations: [...steps.values()], codex_threads };
}

/** An open conversation has to be ended and opened again, which forkmux can do only in a pane. */
export function checkMovable(liveTree: LiveTree, { id, to }: Step): void {
  const running = liveTree.running.filter((live) => live.id === id);
  const node = liveTree.tree.get(id);
  const cause =
    running.length > 1
      ? 'is open twice'
      : running.some(({ pane }) => !pane)
        ? 'is open outside this tmux'
        : node && statusOf(liveTree, node).state === 'starting' && 'is still starting';
  if (!cause) return;
  throw new ForkmuxError(
    'in_use',
    `Conversation ${id} ${cause}, so it cannot be moved now. End it with /exit, then run: ${shellLine(['forkmux', 'move', to, '--from', id])}`,
  );
}
