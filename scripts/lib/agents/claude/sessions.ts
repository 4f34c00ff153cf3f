import { join } from 'node:path';
import { readReport } from '../../conversation/mod-files.ts';
import { namesIn, readLiveJson } from '../../system/files.ts';
import { inspector } from '../../system/inspect.ts';
import { claudeHome } from '../../system/paths.ts';
import { ancestry, processes } from '../../system/processes.ts';
import type { Pane } from '../../tmux/panes.ts';
import type { Running } from '../agent.ts';
import { readJob } from './jobs.ts';

const CLOCK_SLACK_MS = 2000;

/** `sessions/<pid>.json`, which a client keeps current for as long as it runs. */
interface SessionFile {
  pid: number;
  sessionId?: string;
  cwd: string;
  procStart?: string;
  status?: string;
  waitingFor?: string;
  name?: string;
  nameSource?: string;
  startedAt: number;
  statusUpdatedAt?: number;
  /** In a process that runs a conversation in the background. A spare has none to run yet. */
  jobId?: string;
  spare?: boolean;
  /** In a terminal that has handed its conversation to such a process. Its `sessionId` is stale. */
  parkedJobId?: string;
}

export function runningSessions(panes: Pane[] = []): Running[] {
  const folder = join(claudeHome(), 'sessions');
  const all = namesIn(folder)
    .filter((name) => /^\d+\.json$/.test(name))
    .flatMap((name) => {
      const session = readLiveJson<SessionFile>(join(folder, name));
      const running = !session?.spare && toRunning(session);
      return running ? { running, parked: session!.parkedJobId } : [];
    });
  const conversations = all.flatMap(({ running, parked }) => (parked ? [] : running));
  const jobs = conversations.filter(({ background }) => background);

  for (const { running: terminal, parked } of all.filter(({ parked }) => parked)) {
    const job = jobShownBy(terminal.pid, parked!, jobs, panes);
    // An idle job's process ends after a while, and starts again with the next input.
    const id = job ? undefined : readJob(parked!)?.sessionId;
    if (job) Object.assign(job, { terminal: terminal.pid, process: terminal.process });
    else if (id && !jobs.some((job) => job.id === id))
      conversations.push({ ...terminal, id, background: parked, report: undefined });
  }

  const unseen = jobs.filter(({ terminal }) => !terminal);
  for (const { pid } of unseen.length > 0
    ? inspector.find(
        'claude',
        panes.map(({ pid }) => pid),
      )
    : []) {
    const attached = / attach (\S+)$/.exec(processes.argv(pid)?.join(' ') ?? '')?.[1];
    const job = attached && jobShownBy(pid, attached, unseen, panes);
    if (job) job.terminal = pid;
  }
  return conversations;
}

/** From its list of jobs, a terminal can open any other. Only its title tells of that. */
function jobShownBy(
  pid: number,
  first: string,
  jobs: Running[],
  panes: Pane[],
): Running | undefined {
  const own = jobs.find(({ background, id }) => background === first || id === first);
  if (jobs.every((job) => job === own)) return own;
  const above = [...ancestry(pid)];
  const title = panes.find((pane) => above.includes(pane.pid))?.title.replace(/^\S+ /, '');
  const named = jobs.filter(({ name }) => name !== undefined && name === title);
  return named.length === 1 ? named[0] : own;
}

function toRunning(session: SessionFile | undefined): Running | undefined {
  const info = session?.sessionId && processes.info(session.pid);
  if (!info || isReused(session, info.start)) return undefined;
  const { pid, cwd, status, startedAt } = session;
  const report = readReport(pid, startedAt);
  return {
    provider: 'claude',
    id: session.sessionId!,
    pid,
    process: `${pid}:${info.start}`,
    cwd,
    state: status === 'busy' || status === 'waiting' ? status : 'idle',
    detail: status === 'waiting' ? session.waitingFor : undefined,
    name: session.nameSource === 'derived' ? undefined : session.name,
    isNamedByUser: session.nameSource === 'user',
    startedAt,
    changedAt: session.statusUpdatedAt ?? startedAt,
    background: session.jobId,
    report: report?.id === session.sessionId ? report : undefined,
  };
}

/** A client that was killed leaves its file behind, and its pid may since have gone to another. */
function isReused({ procStart = '', startedAt }: SessionFile, start: string): boolean {
  // Linux counts ticks since boot. macOS gives a date.
  if (/^\d+$/.test(start)) return /^\d+$/.test(procStart) && procStart !== start;
  return Date.parse(`${start} UTC`) > startedAt + CLOCK_SLACK_MS;
}
