import type { Point } from '../../conversation/model.ts';
import { parseJson } from '../../system/files.ts';
import { poll } from '../../system/wait.ts';
import type { Running } from '../agent.ts';
import { linesFromEnd } from '../jsonl/tail.ts';
import type { ClaudeRecord } from './rows.ts';

/** How long after a reply its last record may still be on its way to disk. */
const FLUSH_MS = 250;
/** The same, for a record that the mod has named. */
const NAMED_MS = 1000;

export async function endOf(running: Running, path: string): Promise<Point | undefined> {
  await flushed(running, path);
  const emptiedAt = running.report?.emptiedAt;
  if (!emptiedAt) return undefined;
  for (const line of linesFromEnd(path)) {
    const { type = '', timestamp = '' } = parseJson<ClaudeRecord>(line) ?? {};
    if (/^(user|assistant)$/.test(type) && Date.parse(timestamp) > emptiedAt) return undefined;
    if (type === 'assistant') break;
  }
  return { bytes: 0 };
}

async function flushed({ report, state, changedAt }: Running, path: string): Promise<void> {
  // A report from before the client last came to rest may not have its last message.
  const last = report && (state !== 'idle' || report.at >= changedAt) ? report.last : undefined;
  const due = last ? report!.at + NAMED_MS : changedAt + FLUSH_MS;
  const isWritten = (): boolean => {
    for (const line of last ? linesFromEnd(path, 2_000_000) : [])
      if (line.includes(`"uuid":"${last}"`)) return true;
    return last === null;
  };
  if (due > Date.now()) await poll(isWritten, { seconds: (due - Date.now()) / 1000, every: 10 });
}
