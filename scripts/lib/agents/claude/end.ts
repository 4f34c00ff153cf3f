import type { Point } from '../../conversation/model.ts';
import { parseJson, readPart, sizeOf } from '../../system/files.ts';
import { poll } from '../../system/wait.ts';
import type { Running } from '../agent.ts';
import { scanRecords } from '../jsonl/scan.ts';
import { linesFromEnd } from '../jsonl/tail.ts';
import { type ClaudeRecord, rowOf } from './rows.ts';

/** How long after a reply its last record may still be on its way to disk. */
const FLUSH_MS = 250;

export async function endOf(
  { report, state, changedAt }: Running,
  path: string,
): Promise<Point | undefined> {
  if (report?.rewound && !hasGoneOn(path, report.rewound.bytes))
    return rewoundEnd(path, report.rewound.to);
  const seconds = (changedAt + FLUSH_MS - Date.now()) / 1000;
  // A report from before the client last came to rest may not have its last message.
  const last = report && (state !== 'idle' || report.at >= changedAt) ? report.last : undefined;
  const isWritten = (): boolean => {
    for (const line of last ? linesFromEnd(path, 2_000_000) : [])
      if (line.includes(`"uuid":"${last}"`)) return true;
    return last === null;
  };
  if (seconds > 0) await poll(isWritten, { seconds, every: 10 });
  return undefined;
}

/** Any message since the rewind names its parent, which makes the file right again. */
function hasGoneOn(path: string, bytes: number): boolean {
  const added = readPart(path, bytes, Math.max(0, sizeOf(path) - bytes))
    .toString()
    .split('\n');
  return added.some((line) =>
    ['user', 'assistant'].includes(parseJson<ClaudeRecord>(line)?.type ?? ''),
  );
}

/** Just before the first prompt that follows this message. */
async function rewoundEnd(path: string, last: string | null): Promise<Point | undefined> {
  if (last === null) return { bytes: 0 };
  let bytes: number | undefined;
  await scanRecords<ClaudeRecord>(path, undefined, (record, end) => {
    if (bytes !== undefined && record.uuid && rowOf(record, end, true).typed) return 'stop';
    if (record.uuid && (bytes !== undefined || record.uuid === last)) bytes = end;
  });
  return bytes === undefined ? undefined : { bytes };
}
