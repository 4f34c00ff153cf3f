import { createHash } from 'node:crypto';
import { namesIn } from '../system/files.ts';
import { dataPath } from '../system/paths.ts';
import { plural } from '../system/text.ts';
import { ATTACHMENT, type Conversation, type Entry, type Turn } from './model.ts';
import { maskEntries } from './secrets.ts';

/** An entry as a model or a person is shown it. */
export interface PublicRecord {
  /** From 1. */
  number: number;
  turn: number;
  role: Entry['kind'];
  text: string;
  tool?: string;
  /** For a result, the number of its call. */
  call?: number;
  is_error?: boolean;
}

export type Said = Pick<Turn, 'number' | 'entries'>;

/** The turns with their secrets masked, and the same as numbered records. */
export async function publicRecords<T extends Said>(
  given: T[],
): Promise<{ turns: T[]; records: PublicRecord[]; masked: number }> {
  const turns: T[] = [];
  let masked = 0;
  for (const turn of given) {
    const { entries, count } = await maskEntries(turn.entries);
    turns.push({ ...turn, entries });
    masked += count;
  }
  return { turns, records: numbered(turns), masked };
}

/** Each record's exact text under a heading. No line of any text can pass for a heading. */
export function renderRecords(records: PublicRecord[], { withTurns = false } = {}): string {
  let longest = 2;
  for (const { text } of records) {
    for (const [marks] of text.matchAll(withTurns ? /^=+(?= (?:turn )?\d)/gm : /^=+(?= \d)/gm))
      longest = Math.max(longest, marks.length);
  }
  const fence = '='.repeat(longest + 1);
  return records
    .flatMap((record, at) => [
      ...(withTurns && record.turn !== records[at - 1]?.turn
        ? [`${fence} turn ${record.turn}`]
        : []),
      `${fence} ${labelOf(record)}\n${record.text}`,
    ])
    .join('\n');
}

export function labelOf({ number, role, tool, call, is_error }: PublicRecord): string {
  if (role === 'tool_call') return `${number} tool call: ${tool}`;
  if (role !== 'tool_result') return `${number} ${role}`;
  return `${number} tool ${is_error ? 'error' : 'result'}${call ? ` of ${call}` : ''}`;
}

/** Unicode characters: an emoji is one, though it is two units of `length`. */
export const characters = (text: string): number =>
  text.length - (text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0);

export function attachmentsIn(turns: Said[]): number {
  return turns
    .flatMap(({ entries }) => entries)
    .flatMap((entry) =>
      'text' in entry && entry.text.includes(ATTACHMENT) ? entry.text.split('\n') : [],
    )
    .filter((line) => line === ATTACHMENT).length;
}

function numbered(turns: Said[]): PublicRecord[] {
  const calls = new Map<string, number>();
  return turns
    .flatMap(({ number, entries }) => entries.map((entry) => ({ turn: number, entry })))
    .map(({ turn, entry }, at) => {
      const place = { number: at + 1, turn, role: entry.kind };
      if (entry.kind === 'tool_call') {
        const { callId, tool, input = {} } = entry;
        calls.set(callId, place.number);
        return { ...place, tool, text: typeof input === 'string' ? input : JSON.stringify(input) };
      }
      if (entry.kind !== 'tool_result') return { ...place, text: entry.text };
      return { ...place, call: calls.get(entry.callId), is_error: entry.isError, text: entry.text };
    });
}

/**
 * A whole history as a text file for a model to read. It is named after its content, so the file
 * that a conversation was pointed to never changes, and the same history is stored once.
 */
export function sharedHistory(id: string, records: PublicRecord[]): { path: string; text: string } {
  const text = `forkmux history, format 1\n${renderRecords(records)}\n`;
  const hash = createHash('sha256').update(text).digest('hex').slice(0, 8);
  return { path: dataPath('histories', `${stemOf(id)}${hash}.txt`), text };
}

export const sharedHistoriesOf = (id: string): string[] =>
  namesIn(dataPath('histories'))
    .filter((name) => name.startsWith(stemOf(id)))
    .map((name) => dataPath('histories', name));

const stemOf = (id: string): string => `${id.replace(/[^\w-]/g, '_')}.`;

/** What even all the public records lack. */
export function leftOut({ turns, whole, skippedLines }: Conversation): string[] {
  const attachments = attachmentsIn(turns);
  return [
    !whole && 'the start of the history, which is not in its transcript',
    skippedLines > 0 && plural(skippedLines, 'unreadable line'),
    attachments > 0 && plural(attachments, 'attachment'),
    'system text and hidden reasoning',
  ].filter((phrase) => phrase !== false);
}

export const omissions = ({ left_out, masked }: { left_out: string[]; masked: number }): string =>
  `Left out: ${left_out.join('; ')}. ${plural(masked, 'secret')} masked.`;

/** How the packet of an attached conversation starts. */
export const attachmentLead = (id: string): string =>
  `The user attached another conversation, ${id},`;
