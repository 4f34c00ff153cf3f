import { DEFAULT_PROVIDER } from '../../agents/registry.ts';
import {
  type Conversation,
  emptyConversation,
  type Entry,
  type Turn,
} from '../../conversation/model.ts';
import type { SessionTurn, SmartForkSession } from './session.ts';

/** Its provider is the agent that a fork of it opens in. */
export function conversationFromSession(
  session: SmartForkSession,
  { id, path }: { id: string; path: string },
): Conversation {
  const iso = (time: number | undefined): string | undefined =>
    time === undefined ? undefined : new Date(time).toISOString();
  const turns = session.conversationHistory.map((turn, at): Turn => ({
    number: at + 1,
    id: `${id} ${at}`,
    timestamp: iso(turn.timestamp ?? session.createdAt) ?? '',
    prompt: turn.userMessage.content,
    entries: entriesOf(turn, at),
    complete: true,
    tokens: { input: 0, output: 0 },
    end: { bytes: 0 },
  }));
  return {
    ...emptyConversation({ provider: DEFAULT_PROVIDER, id, path }),
    cwd: session.projectPath,
    createdAt: iso(session.createdAt) ?? turns[0]?.timestamp,
    updatedAt: iso(session.updatedAt) ?? turns.at(-1)?.timestamp,
    turns,
  };
}

export function sessionTurnOf({ id, timestamp, entries }: Turn): SessionTurn {
  const said = (who: string): string =>
    entries
      .flatMap((entry) => (entry.kind === who && 'text' in entry ? entry.text : []))
      .join('\n\n');
  const results = new Map(
    entries.flatMap((entry) =>
      entry.kind === 'tool_result' ? [[entry.callId, entry.text] as const] : [],
    ),
  );
  const toolCalls = entries.flatMap((entry) =>
    entry.kind === 'tool_call'
      ? {
          id: entry.callId,
          type: entry.tool,
          parameters: entry.input,
          result: results.get(entry.callId),
        }
      : [],
  );
  const content = said('assistant');
  return {
    id,
    timestamp: Date.parse(timestamp) || undefined,
    userMessage: { content: said('user') },
    ...((content || toolCalls.length > 0) && {
      assistantMessage: { content, ...(toolCalls.length > 0 && { toolCalls }) },
    }),
  };
}

function entriesOf({ userMessage, assistantMessage }: SessionTurn, turn: number): Entry[] {
  const entries: Entry[] = [{ kind: 'user', text: userMessage.content }];
  assistantMessage?.toolCalls?.forEach(({ id, type, parameters = {}, result }, at) => {
    const callId = id ?? `call_${turn}_${at}`;
    entries.push({ kind: 'tool_call', callId, tool: type, input: parameters });
    if (result === undefined) return;
    const text = typeof result === 'string' ? result : JSON.stringify(result);
    entries.push({ kind: 'tool_result', callId, text, isError: false });
  });
  if (assistantMessage?.content)
    entries.push({ kind: 'assistant', text: assistantMessage.content });
  return entries;
}
