import { basename, dirname, join } from 'node:path';
import { namesIn, parseJson, readLiveJson, readText } from '../../system/files.ts';
import { claudeHome } from '../../system/paths.ts';
import { linesFromEnd } from '../jsonl/tail.ts';

/** A conversation that the client runs in the background, as `jobs/<id>/state.json` has it. */
export interface Job {
  sessionId?: string;
  /** The options that it was started with. Its process has others. */
  respawnFlags?: string[];
  /** Set by the client's own /fork. */
  forkParentSessionId?: string;
}

export const readJob = (id: string): Job | undefined =>
  readLiveJson<Job>(join(claudeHome(), 'jobs', id, 'state.json'));

/** A conversation that went to the background goes on under another id, which its old file ends with. */
export function continuedAs(path: string): string | undefined {
  for (const line of path.endsWith('.jsonl') ? linesFromEnd(path, 200_000) : []) {
    if (line.startsWith('{"type":"continued-in"'))
      return parseJson<{ continuedInSessionId?: string }>(line)?.continuedInSessionId;
    // It was opened again under its old id.
    if (/"type":"(user|assistant)"/.test(line)) return undefined;
  }
  return undefined;
}

/** The conversation that leads a team. The team's own file goes when the team does. */
export function leadOf(team: string, transcript: string): string | undefined {
  const config = parseJson<{ leadSessionId?: string }>(
    readText(join(claudeHome(), 'teams', basename(team), 'config.json')),
  );
  const start = /^session-(\w{8})$/.exec(team)?.[1];
  const beside =
    start &&
    namesIn(dirname(transcript)).find((name) => name.startsWith(start) && name.endsWith('.jsonl'));
  return config?.leadSessionId ?? (beside ? basename(beside, '.jsonl') : undefined);
}
