import { readConversation } from '../agents/read.ts';
import { FRONT_END } from '../agents/registry.ts';
import type { Provider } from '../conversation/model.ts';
import { leftOut, type PublicRecord, publicRecords, type Said } from '../conversation/packet.ts';
import type { Readable } from '../resolve/resolve.ts';
import { plural } from '../system/text.ts';

/** What was said in a conversation, fit to be shown to another model. */
export interface Dialogue {
  id: string;
  /** `t3` where T3 Code's own copy of the messages is all that there is. */
  provider: Provider | 't3';
  records: PublicRecord[];
  /** How many secrets. */
  masked: number;
  /** Phrases for people, such as "3 tool calls with results". */
  left_out: string[];
}

export interface HistoryPage extends Dialogue {
  total: number;
  offset: number;
  next_offset: number | null;
}

export async function readDialogue(found: Readable, { tools = false } = {}): Promise<Dialogue> {
  if (found.path === undefined) {
    const { id } = found.thread;
    const { records, masked } = await publicRecords(await t3Turns(id));
    return {
      id,
      provider: 't3',
      records,
      masked,
      left_out: ['all but the messages that T3 Code keeps'],
    };
  }
  const conversation = await readConversation(found, { withoutResults: !tools });
  const { id, provider, turns } = conversation;
  const { records, masked } = await publicRecords(
    turns.map(({ number, entries }) => ({
      number,
      entries: entries.filter(({ kind }) => tools || kind === 'user' || kind === 'assistant'),
    })),
  );
  const calls = turns.flatMap(({ entries }) => entries.filter(({ kind }) => kind === 'tool_call'));
  const unshown =
    tools || calls.length === 0 ? [] : [`${plural(calls.length, 'tool call')} with results`];
  return { id, provider, records, masked, left_out: [...unshown, ...leftOut(conversation)] };
}

/** `limit` records, after the first `offset`. */
export async function readHistory(
  found: Readable,
  { offset = 0, limit = 50, tools = false } = {},
): Promise<HistoryPage> {
  const dialogue = await readDialogue(found, { tools });
  const total = dialogue.records.length;
  const records = dialogue.records.slice(offset, offset + limit);
  const next_offset = offset + limit < total ? offset + limit : null;
  return { ...dialogue, records, total, offset, next_offset };
}

async function t3Turns(id: string): Promise<Said[]> {
  const turns: Said[] = [];
  for (const entry of await FRONT_END.messages(id)) {
    if (entry.kind === 'user' || turns.length === 0)
      turns.push({ number: turns.length + 1, entries: [] });
    turns.at(-1)!.entries.push(entry);
  }
  return turns;
}
