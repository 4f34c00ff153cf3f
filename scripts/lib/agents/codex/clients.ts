import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { namesIn, parseJson, readText, unlessMissing } from '../../system/files.ts';
import { inspector, type OpenFiles } from '../../system/inspect.ts';
import { hasProc, processes } from '../../system/processes.ts';
import type { Pane } from '../../tmux/panes.ts';
import { codexHome } from './files.ts';
import { isServer } from './hook.ts';
import { optionsIn } from './options.ts';

/** Whoever has a thread loaded keeps a file here open. A killed process leaves its files behind. */
const LOCKS = 'thread-writer-locks';

/** A thread that a process has loaded. It stays loaded for a while after the user leaves it. */
export interface LoadedThread {
  id: string;
  /** Absent until its first prompt. */
  rollout?: string;
  loadedAt: number;
}

export interface CodexClient {
  pid: number;
  pane: Pane;
  cwd: string;
  /** None if the shared daemon runs its threads. */
  threads: LoadedThread[];
}

interface Found {
  clients: CodexClient[];
  shared: LoadedThread[];
}

const FRESH_MS = 500;
let last: (Found & { stamp: string; at: number }) | undefined;

/** The Codex programs in these panes, and the threads of the daemon that they may share. */
export function clientsIn(panes: Pane[]): Found {
  const locks = namesIn(join(codexHome(), LOCKS)).filter((name) => !name.startsWith('.'));
  if (locks.length === 0) return { clients: [], shared: [] };
  if (hasProc) return findClients(panes);

  // Looking takes `ps` and `lsof`, so a loop that waits looks again only if something has changed.
  const times = locks.map(
    (name) => statSync(join(codexHome(), LOCKS, name), { throwIfNoEntry: false })?.ctimeMs,
  );
  const stamp = JSON.stringify([locks, times, panes.map(({ pid }) => pid)]);
  const isWhole = ({ clients, shared }: Found): boolean =>
    clients.length > 0 &&
    clients.every(({ pid }) => processes.info(pid)) &&
    [...shared, ...clients.flatMap(({ threads }) => threads)].every(({ rollout }) => rollout);
  if (last?.stamp !== stamp || Date.now() - last.at > FRESH_MS * (isWhole(last) ? 10 : 1))
    last = { ...findClients(panes), stamp, at: Date.now() };
  const clients = last.clients.map((client) => ({
    ...client,
    pane: panes.find(({ pid }) => pid === client.pane.pid)!,
  }));
  return { clients, shared: last.shared };
}

function findClients(panes: Pane[]): Found {
  const home = realpathSync(codexHome());
  const byPid = new Map(panes.filter(({ dead }) => !dead).map((pane) => [pane.pid, pane]));
  const found = inspector.find('codex', [...byPid.keys()]);
  const holdings = inspector.openFiles(found.map(({ pid }) => pid));
  const clients = found.flatMap(({ pid, root }) => {
    const held = holdings.get(pid);
    const argv = processes.argv(pid);
    if (!argv || isServer(argv) || !held?.files.some((path) => path.startsWith(`${home}/`))) {
      return [];
    }
    const given = new Map(optionsIn(argv));
    if (given.has('--remote') || given.has('--cloud')) return [];
    const cwd = resolve(held.cwd ?? '/', given.get('--cd') ?? '');
    return { pid, pane: byPid.get(root)!, cwd, threads: loadedBy(held) };
  });
  const shared = clients.some(({ threads }) => threads.length === 0) ? sharedThreads() : [];
  return { clients, shared };
}

/** The threads that the shared daemon has loaded. */
export function sharedThreads(): LoadedThread[] {
  const file = join(codexHome(), 'app-server-daemon/daemon.pid');
  const pid = Number(parseJson<{ pid?: number }>(readText(file))?.pid);
  return pid ? loadedBy(inspector.openFiles([pid]).get(pid)) : [];
}

function loadedBy(held: OpenFiles | undefined): LoadedThread[] {
  const { files = [] } = held ?? {};
  const folder = unlessMissing(() => realpathSync(join(codexHome(), LOCKS)));
  const rollouts = files.filter((path) => /\/rollout-[^/]*\.jsonl$/.test(path)).sort();
  return files
    .filter((path) => dirname(path) === folder && !basename(path).startsWith('.'))
    .flatMap((lock) => {
      const id = basename(lock, '.lock');
      const loadedAt = statSync(lock, { throwIfNoEntry: false })?.ctimeMs;
      const rollout = rollouts.findLast((path) => basename(path).includes(`-${id}`));
      return loadedAt ? { id, rollout, loadedAt: Math.floor(loadedAt) } : [];
    });
}
