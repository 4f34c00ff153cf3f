import { resolve } from 'node:path';
import type { Agent } from '../../agents/agent.ts';
import { NO_WORK, type Patch } from '../../agents/work.ts';
import type { Turn } from '../../conversation/model.ts';
import { clip } from '../../system/text.ts';
import { type ShellRun, shellWork } from './shell.ts';

/** What a turn did to the code: all that `why` and `--file` need of it. */
export interface Deeds {
  edits: Edit[];
  commits: MadeCommit[];
  runs: Run[];
}

interface Deed {
  /** The same in every fork that has the call. */
  call: string;
  /** Milliseconds since 1970. */
  at: number;
  /** What the agent last said before it. */
  reason: string;
}

export interface Edit extends Deed, Patch {
  by: 'edit' | 'shell';
}

export interface MadeCommit extends Deed {
  /** When the command had ended. */
  until: number;
  /** As git printed it, if it did. */
  hash: string | undefined;
  /** The command's arguments, which hold the message. */
  text: string;
}

export interface Run extends Deed, ShellRun {
  /** When the command had ended. */
  until: number;
}

const LONGEST_REASON = 400;
/** A command with no result may still be running, for as long as a client lets one. */
const UNFINISHED_MS = 600_000;
const COMMITTED = /\[[^\]\n]+ ([\da-f]{7,64})\] /g;

/** A fork did not do what it inherited. The turn must have been read with `detailed`. */
export function deedsOf({ id, timestamp, entries }: Turn, agent: Agent, home = '/'): Deeds {
  const deeds: Deeds = { edits: [], commits: [], runs: [] };
  const results = new Map(
    entries.flatMap((entry) => (entry.kind === 'tool_result' ? [[entry.callId, entry]] : [])),
  );
  let said = '';
  for (const entry of entries) {
    if (entry.kind === 'assistant') said = entry.text;
    if (entry.kind !== 'tool_call' || entry.detail?.isInherited) continue;
    const result = results.get(entry.callId);
    const { patches, commands } = agent.workOf?.(entry, result) ?? NO_WORK;
    const cwd = entry.detail?.cwd ?? home;
    const at = Date.parse(entry.detail?.at || timestamp) || 0;
    const deed = { call: `${id} ${entry.callId}`, at, reason: clip(said.trim(), LONGEST_REASON) };
    for (const patch of patches)
      deeds.edits.push({ ...deed, ...patch, path: resolve(cwd, patch.path), by: 'edit' });

    const works = commands.map(({ script, folder = '' }) =>
      shellWork(script, resolve(cwd, folder)),
    );
    for (const patch of works.flatMap((work) => work.patches))
      deeds.edits.push({ ...deed, ...patch, by: 'shell' });
    const until = Date.parse(result?.detail?.at ?? '') || at;
    for (const run of works.flatMap((work) => work.runs))
      deeds.runs.push({ ...deed, ...run, until: result ? until : at + UNFINISHED_MS });
    const messages = works.flatMap((work) => work.commits);
    if (messages.length === 0) continue;
    const hashes = Array.from(result?.text.matchAll(COMMITTED) ?? [], ([, hash]) => hash);
    for (const hash of hashes.length > 0 ? hashes : [undefined])
      deeds.commits.push({ ...deed, until, hash, text: messages.join('\n') });
  }
  return deeds;
}
