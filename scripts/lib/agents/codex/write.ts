import { randomUUID } from 'node:crypto';
import { version } from '../../../../package.json';
import { type Draft, jsonLines, wellFormed } from '../../conversation/draft.ts';
import type { Entry } from '../../conversation/model.ts';
import { saveFile } from '../../system/files.ts';

/** Writes a rollout that Codex resumes or forks once it is in its sessions folder. */
export function writeCodexRollout(draft: Draft, file: string): void {
  const { id, cwd } = draft;
  const now = new Date().toISOString();
  const meta = {
    id,
    timestamp: now,
    cwd,
    originator: 'forkmux',
    cli_version: version,
    source: 'cli',
  };
  const records: object[] = [{ timestamp: now, type: 'session_meta', payload: meta }];
  for (const { id: turn_id = randomUUID(), timestamp, entries } of wellFormed(draft)) {
    const event = (payload: object): number =>
      records.push({ timestamp, type: 'event_msg', payload });
    event({ type: 'task_started', turn_id });
    for (const entry of entries) {
      records.push({ timestamp, type: 'response_item', payload: itemOf(entry) });
      // The model is sent the items; the screen shows the events.
      if (entry.kind === 'user') event({ type: 'user_message', message: entry.text });
      if (entry.kind === 'assistant') event({ type: 'agent_message', message: entry.text });
    }
    event({ type: 'task_complete', turn_id, last_agent_message: null });
  }
  saveFile(file, jsonLines(records));
}

function itemOf(entry: Entry): object {
  switch (entry.kind) {
    case 'tool_call': {
      const { callId: call_id, tool: name, input } = entry;
      return { type: 'function_call', call_id, name, arguments: JSON.stringify(input) };
    }
    case 'tool_result':
      return { type: 'function_call_output', call_id: entry.callId, output: entry.text };
    default: {
      const type = entry.kind === 'user' ? 'input_text' : 'output_text';
      return { type: 'message', role: entry.kind, content: [{ type, text: entry.text }] };
    }
  }
}
