import { join } from 'node:path';
import { readReport } from '../../conversation/mod-files.ts';
import { namesIn, readLiveJson } from '../../system/files.ts';
import { claudeHome } from '../../system/paths.ts';
import { processes } from '../../system/processes.ts';
import type { Running } from '../agent.ts';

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
}

export function runningSessions(): Running[] {
  const folder = join(claudeHome(), 'sessions');
  return namesIn(folder)
    .filter((name) => /^\d+\.json$/.test(name))
    .flatMap((name) => toRunning(readLiveJson<SessionFile>(join(folder, name))) ?? []);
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
    startedAt,
    changedAt: session.statusUpdatedAt ?? startedAt,
    report: report?.id === session.sessionId ? report : undefined,
  };
}

/** A client that was killed leaves its file behind, and its pid may since have gone to another. */
function isReused({ procStart = '', startedAt }: SessionFile, start: string): boolean {
  // Linux counts ticks since boot. macOS gives a date.
  if (/^\d+$/.test(start)) return /^\d+$/.test(procStart) && procStart !== start;
  return Date.parse(`${start} UTC`) > startedAt + CLOCK_SLACK_MS;
}
