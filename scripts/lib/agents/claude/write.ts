import { randomUUID } from 'node:crypto';
import { type Draft, jsonLines, wellFormed } from '../../conversation/draft.ts';
import type { Entry } from '../../conversation/model.ts';
import { saveFile } from '../../system/files.ts';

/** Writes a transcript that Claude Code resumes or forks, by its path or from a project folder. */
export function writeClaudeTranscript(draft: Draft, file: string): void {
  const { id: sessionId, cwd, title } = draft;
  const records: object[] = [];
  let parentUuid: string | null = null;
  for (const { id, timestamp, entries } of wellFormed(draft)) {
    for (const [at, entry] of entries.entries()) {
      const uuid = (at === 0 && id) || randomUUID();
      const message = messageOf(entry, uuid, at === entries.length - 1);
      const { role: type } = message;
      records.push({
        parentUuid,
        isSidechain: false,
        type,
        message,
        uuid,
        timestamp,
        cwd,
        sessionId,
      });
      parentUuid = uuid;
    }
  }
  if (title) records.push({ type: 'custom-title', customTitle: title, sessionId });
  saveFile(file, jsonLines(records));
}

/** A reply's model is empty: Claude Code would switch to one named, and older ones need the key. */
function messageOf(
  entry: Entry,
  uuid: string,
  isLast: boolean,
): { role: string; [key: string]: unknown } {
  const reply = { id: `msg_${uuid}`, type: 'message', role: 'assistant', model: '' };
  switch (entry.kind) {
    case 'user':
      return { role: 'user', content: entry.text };
    case 'assistant': {
      const content = [{ type: 'text', text: entry.text }];
      return { ...reply, content, stop_reason: isLast ? 'end_turn' : null };
    }
    case 'tool_call': {
      const content = [
        { type: 'tool_use', id: entry.callId, name: entry.tool, input: entry.input },
      ];
      return { ...reply, content, stop_reason: 'tool_use' };
    }
    case 'tool_result': {
      const { callId: tool_use_id, text: content, isError: is_error } = entry;
      return { role: 'user', content: [{ type: 'tool_result', tool_use_id, content, is_error }] };
    }
  }
}
