/** Quick looks at the two ends of a rollout, for commands that cannot afford to read it all. */
import { parseJson, readPart, unlessMissing } from '../../system/files.ts';
import { linesFromEnd } from '../jsonl/tail.ts';

/** The fields that we read of a `turn_context` or of a change of settings. */
export interface Settings {
  cwd?: string;
  model?: string;
  model_provider_id?: string;
  effort?: string;
  reasoning_effort?: string;
  approval_policy?: unknown;
  approvals_reviewer?: string;
  collaboration_mode?: { mode?: string };
  active_permission_profile?: { id?: string };
  permission_profile?: {
    type?: string;
    network?: string;
    file_system?: {
      type?: string;
      entries?: { access?: string; path?: { path?: string; value?: { kind?: string } } }[];
    };
  };
  /** All that older clients say of the sandbox. */
  sandbox_policy?: { type?: string };
}

interface Line {
  timestamp?: string;
  type?: string;
  payload?: Settings & { type?: string; thread_settings?: Settings };
}

/** A record's own keys come before any text of the conversation. */
const headOf = (line: string): string => line.slice(0, 160);

/** A thread's settings as last recorded, and when that was. */
export function settingsIn(rollout: string): (Settings & { at: number }) | undefined {
  let turn: (Settings & { at: number }) | undefined;
  for (const text of linesFromEnd(rollout)) {
    if (!/"type":"(turn_context|thread_settings_applied)"/.test(headOf(text))) continue;
    const { payload, timestamp = '' } = parseJson<Line>(text) ?? {};
    if (!payload) continue;
    const settings = { ...(payload.thread_settings ?? payload), at: Date.parse(timestamp) };
    // A turn's context leaves out the provider and the mode, which were recorded just before it.
    if (payload.thread_settings) return { ...settings, ...turn };
    if (turn) break;
    turn = settings;
  }
  return turn;
}

/** Whether a turn is under way. One that began before the thread was loaded died with its client. */
export function activityIn(
  rollout: string | undefined,
  loadedAt: number,
): { isBusy: boolean; changedAt: number } {
  for (const text of rollout ? linesFromEnd(rollout, Infinity) : []) {
    const head = headOf(text);
    const time = Date.parse(head.match(/"timestamp":"(.+?)"/)?.[1] ?? '');
    if (time < loadedAt) break;
    const edge = head.match(/"type":"(?:task|turn)_(started|complete|aborted)"/)?.[1];
    if (edge) return { isBusy: edge === 'started', changedAt: time };
  }
  return { isBusy: false, changedAt: loadedAt };
}

export function openingOf(rollout: string): { forkedFrom?: string; isSubagent: boolean } {
  const head = unlessMissing(() => readPart(rollout, 0, 8192).toString().split('\n')[0]) ?? '';
  return {
    forkedFrom: head.match(/[,{]"forked_from_id":"([\w-]+)"/)?.[1],
    isSubagent: /[,{]"source":\{"(subagent|internal)"/.test(head),
  };
}
