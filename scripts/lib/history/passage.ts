import type { PublicRecord } from '../conversation/packet.ts';
import { excerpt, findQuote } from '../conversation/passage.ts';
import { maskSecrets } from '../conversation/secrets.ts';
import type { Readable } from '../resolve/resolve.ts';
import type { Remembered } from '../search/last-hits.ts';
import { type Dialogue, readDialogue, type TurnRange } from './dialogue.ts';

/** The part of a conversation that is wanted: some turns, or what a search found. */
export interface Focus {
  turns?: TurnRange[];
  hit?: Pick<Remembered, 'turn' | 'matching_turns' | 'snippet' | 'highlights'>;
  tools?: boolean;
}

/** Some turns of a conversation, from which as much can be taken as there is room for. */
export interface Passage extends Dialogue {
  /** What matched, where that is in none of the messages. */
  quote?: string;
  /** The records that fit, in order. A long one that matters much is cut down to an excerpt. */
  within(bytes: number): PublicRecord[];
}

/** What a record's heading, and its turn's, take at most. */
const HEADING = 40;
const LEAST_EXCERPT = 300;

/** The chosen turns, or else a hit's matching turns with one on each side. */
export async function readPassage(found: Readable, { turns, hit, tools }: Focus): Promise<Passage> {
  const matching = turns ? [] : (hit?.matching_turns ?? (hit?.turn ? [hit.turn] : []));
  const around = matching.map((turn): TurnRange => [Math.max(turn - 1, 1), turn + 1]);
  const dialogue = await readDialogue(found, {
    tools,
    turns: turns ?? (matching.length > 0 ? around : undefined),
  });
  const { records } = dialogue;

  const { snippet, highlights = [] } = hit ?? {};
  const own = records.filter(({ turn }) => turn === hit?.turn);
  const place = snippet
    ? findQuote(
        own.map(({ text }) => text),
        { snippet, highlights },
      )
    : undefined;
  const matched = place && own[place.index];
  const quote = snippet && own.length > 0 && !place ? (await maskSecrets(snippet)).text : undefined;

  // A turn's prompt and closing reply tell most of it.
  const ends = new Set(
    records.filter(
      ({ turn }, at) => turn !== records[at - 1]?.turn || turn !== records[at + 1]?.turn,
    ),
  );
  function rankOf(record: PublicRecord): number {
    const isMatching = turns || matching.includes(record.turn);
    if (record === matched) return 0;
    if (ends.has(record)) return record.turn === hit?.turn ? 1 : isMatching ? 2 : 4;
    return isMatching ? 3 : 5;
  }
  const distance = ({ number }: PublicRecord): number =>
    Math.abs(number - (matched ?? records.at(-1)!).number);
  const wanted = records.toSorted((a, b) => rankOf(a) - rankOf(b) || distance(a) - distance(b));

  function within(bytes: number): PublicRecord[] {
    const sizeOf = (text: string): number => Buffer.byteLength(text) + HEADING;
    if (records.reduce((sum, { text }) => sum + sizeOf(text), 0) <= bytes) return records;
    const taken: PublicRecord[] = [];
    let room = bytes;
    for (const record of wanted) {
      const mayCut = rankOf(record) <= 2;
      // Half is kept for those that come after it.
      const most = mayCut ? room / 2 : room;
      let { text } = record;
      if (sizeOf(text) > most) {
        if (!mayCut || most < LEAST_EXCERPT) continue;
        const length = Math.floor(((most - 2 * HEADING) * text.length) / sizeOf(text));
        text = excerpt(text, record === matched ? place!.offset : 0, length);
      }
      if (sizeOf(text) > room) continue;
      room -= sizeOf(text);
      taken.push({ ...record, text });
    }
    return taken.sort((a, b) => a.number - b.number);
  }
  return { ...dialogue, quote, within };
}

/** "turn 3" or "turns 3-5, 9". */
export function turnsIn(records: PublicRecord[]): string {
  const turns = [...new Set(records.map(({ turn }) => turn))];
  const ranges = turns
    .filter((turn, at) => turns[at - 1] !== turn - 1)
    .map((first) => {
      const last = turns.find((turn, at) => turn >= first && turns[at + 1] !== turn + 1);
      return last === first ? first : `${first}-${last}`;
    });
  return `${turns.length === 1 ? 'turn' : 'turns'} ${ranges.join(', ')}`;
}

/** How many of a passage's records are not whole among these. */
export function countMissing({ records }: Dialogue, shown: PublicRecord[]): number {
  const texts = new Map(shown.map(({ number, text }) => [number, text]));
  return records.filter(({ number, text }) => texts.get(number) !== text).length;
}

/** What `read` gives. */
export interface ReadPassage extends Dialogue {
  quote: string | null;
  /** How many records of those turns are left out or cut. */
  missing: number;
}
