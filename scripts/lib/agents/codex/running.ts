import { processes } from '../../system/processes.ts';
import type { Pane } from '../../tmux/panes.ts';
import type { Running } from '../agent.ts';
import { clientsIn, type CodexClient, type LoadedThread } from './clients.ts';
import { threadName } from './files.ts';
import { activityIn, openingOf, settingsIn } from './recent.ts';
import { asksForUser, showsWork, titleFits } from './title.ts';

interface ActiveThread extends LoadedThread {
  name?: string;
  cwd?: string;
  isBusy: boolean;
  changedAt: number;
  forkedFrom?: string;
}

/**
 * Codex records nowhere which thread a terminal shows. A client that runs its own threads holds
 * their files open; one that shares the daemon is paired only where the evidence fits one thread.
 */
export function runningThreads(panes: Pane[]): Running[] {
  const { clients, shared } = clientsIn(panes);
  const pool = threadsOf(shared);
  return clients.flatMap((client) => {
    const thread =
      client.threads.length > 0
        ? ownThread(client, threadsOf(client.threads))
        : sharedThread(client, pool, clients);
    return (thread && toRunning(client, thread)) ?? [];
  });
}

function threadsOf(loaded: LoadedThread[]): ActiveThread[] {
  return loaded.flatMap((thread) => {
    const { id, rollout, loadedAt } = thread;
    const { isSubagent, forkedFrom } = (rollout && openingOf(rollout)) || {};
    if (isSubagent) return [];
    const cwd = rollout && settingsIn(rollout)?.cwd;
    return { ...thread, ...activityIn(rollout, loadedAt), cwd, forkedFrom, name: threadName(id) };
  });
}

/** Only this client's user can have loaded these or started a turn in them. */
function ownThread({ pane, cwd }: CodexClient, threads: ActiveThread[]): ActiveThread | undefined {
  const titled = threads.filter((thread) =>
    titleFits(pane.title, { ...thread, cwd: thread.cwd ?? cwd }),
  );
  return (titled.length > 0 ? titled : threads).sort((a, b) => b.changedAt - a.changedAt)[0];
}

function sharedThread(
  client: CodexClient,
  pool: ActiveThread[],
  clients: CodexClient[],
): ActiveThread | undefined {
  const { pane, cwd } = client;
  const tests: ((thread: ActiveThread) => boolean)[] = [
    (thread) => (thread.cwd ?? cwd) === cwd,
    (thread) => thread.isBusy === showsWork(pane.title),
  ];
  // With no name to go by, another folder rules a thread out. With one, the user may have moved it.
  let fitting = pool.filter(
    (thread) =>
      titleFits(pane.title, { ...thread, cwd: thread.cwd ?? cwd }) &&
      (thread.name !== undefined || tests[0]!(thread)),
  );
  // In its first turn, a thread's name is in the title a moment before it is on disk.
  if (fitting.length === 0 && showsWork(pane.title)) {
    const [only, other] = pool.filter((thread) => tests.every((test) => test(thread)));
    return !other && only?.name === undefined ? only : undefined;
  }
  if (fitting.length > 1 && areAllOwn(client, fitting, clients)) return ownThread(client, fitting);
  for (const test of tests) if (fitting.length > 1) fitting = fitting.filter(test);
  return fitting.length === 1 ? fitting[0] : undefined;
}

/**
 * Codex's /fork keeps the name, and leaves the parent loaded. With no other pane to show one of such
 * a family, they are all this client's own.
 */
function areAllOwn(
  { pane, cwd }: CodexClient,
  threads: ActiveThread[],
  clients: CodexClient[],
): boolean {
  const ids = new Set(threads.map(({ id }) => id));
  const [first, ...strangers] = threads.filter(({ forkedFrom }) => !ids.has(forkedFrom ?? ''));
  return (
    strangers.length === 0 &&
    clients.every(
      (other) => other.pane === pane || !titleFits(other.pane.title, { ...first!, cwd }),
    )
  );
}

function toRunning({ pid, pane, cwd }: CodexClient, thread: ActiveThread): Running | undefined {
  const info = processes.info(pid);
  const isWaiting = asksForUser(pane.title);
  return (
    info && {
      provider: 'codex',
      id: thread.id,
      pid,
      process: `${pid}:${info.start}`,
      cwd: thread.cwd ?? cwd,
      state: isWaiting ? 'waiting' : thread.isBusy ? 'busy' : 'idle',
      detail: isWaiting ? 'approval or answer' : undefined,
      name: thread.name,
      startedAt: thread.loadedAt,
      changedAt: thread.changedAt,
    }
  );
}
