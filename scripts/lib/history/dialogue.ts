import { readConversation } from '../agents/read.ts';
import { FRONT_END } from '../agents/registry.ts';
import type { Provider } from '../conversation/model.ts';
import { leftOut, type PublicRecord, publicRecords, type Said } from '../conversation/packet.ts';
import type { Readable } from '../resolve/resolve.ts';
import { ForkmuxError, UsageError } from '../system/errors.ts';
import { oneLine, plural } from '../system/text.ts';

/** What was said in a conversation, fit to be shown to another model. */
export interface Dialogue {
  id: string;
  /** `t3` where T3 Code's own copy of the messages is all that there is. */
  provider: Provider | 't3';
  records: PublicRecord[];
  /** How many turns the whole conversation has. */
  turns: number;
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

/** Turns from the first to the last of these numbers. */
export type TurnRange = [first: number, last: number];

export interface DialogueOptions {
  tools?: boolean;
  /** Only these turns, of which the first must exist. Records keep the numbers that they have in the whole. */
  turns?: TurnRange[];
}

/** `3`, `3-5`, or `3-` for all from there on. */
export function parseTurns(typed: string | number | undefined): TurnRange[] | undefined {
  if (typed === undefined) return undefined;
  const [, first, dash, last] = /^\s*(\d+)\s*(?:(-|–|\.\.)\s*(\d*))?\s*$/.exec(String(typed)) ?? [];
  const range: TurnRange = [Number(first), dash ? Number(last || Infinity) : Number(first)];
  if (range[0] >= 1 && range[1] >= range[0]) return [range];
  throw new UsageError(
    `--turn cannot be "${oneLine(String(typed))}". Give a turn or a range of them, counted from 1, such as 3 or 3-5.`,
  );
}

export async function readDialogue(
  found: Readable,
  { tools = false, turns: ranges }: DialogueOptions = {},
): Promise<Dialogue> {
  const conversation =
    found.path === undefined
      ? undefined
      : await readConversation(found, { withoutResults: !tools });
  const id = found.path === undefined ? found.thread.id : found.id;
  const all = conversation?.turns ?? (await t3Turns(id));
  const first = ranges?.[0]?.[0] ?? 0;
  if (first > all.length) {
    throw new ForkmuxError(
      'unknown_turn',
      `${id} has ${plural(all.length, 'turn')}, and no turn ${first}. forkmux history ${id} shows their numbers.`,
    );
  }
  const isChosen = ({ number }: Said): boolean =>
    !ranges || ranges.some(([from, to]) => from <= number && number <= to);
  const shown = all.map(({ number, entries }) => ({
    number,
    entries: entries.filter(({ kind }) => tools || kind === 'user' || kind === 'assistant'),
  }));
  const { records, masked } = await publicRecords(shown.filter(isChosen));
  const numbers = shown
    .flatMap((turn) => turn.entries.map(() => turn))
    .flatMap((turn, at) => (isChosen(turn) ? at + 1 : []));
  for (const record of records) {
    record.number = numbers[record.number - 1]!;
    if (record.call) record.call = numbers[record.call - 1];
  }
  const dialogue = { id, records, turns: all.length, masked };
  if (!conversation)
    return { ...dialogue, provider: 't3', left_out: ['all but the messages that T3 Code keeps'] };

  const turns = conversation.turns.filter(isChosen);
  const calls = turns.flatMap(({ entries }) => entries.filter(({ kind }) => kind === 'tool_call'));
  const unshown =
    tools || calls.length === 0 ? [] : [`${plural(calls.length, 'tool call')} with results`];
  return {
    ...dialogue,
    provider: conversation.provider,
    left_out: [...unshown, ...leftOut({ ...conversation, turns })],
  };
}

/** `limit` records, after the first `offset`. */
export async function readHistory(
  found: Readable,
  {
    offset = 0,
    limit = 50,
    ...options
  }: DialogueOptions & { offset?: number; limit?: number } = {},
): Promise<HistoryPage> {
  const dialogue = await readDialogue(found, options);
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
