import type { Mark } from '../../conversation/model.ts';
import { parseJson } from '../../system/files.ts';
import { contentOf } from './content.ts';

/** A longer line is skipped and counted. Real ones reach about 1 MB. */
export const LONGEST_LINE = 32 * 1024 * 1024;

/** `end` is the offset just past the record. A scan from `start` meets it again. */
export type Visitor<T> = (record: T, end: number, start: Mark) => 'stop' | void;

/**
 * Visits each record in the first `limit` bytes of a JSON Lines file, and counts the lines that
 * were skipped. A record of a shape that makes `visit` throw a TypeError is such a line.
 */
export async function scanRecords<T>(
  path: string,
  limit: number | undefined,
  visit: Visitor<T>,
  from: Mark = { bytes: 0, skipped: 0 },
): Promise<number> {
  let { skipped } = from;
  let start = from;
  let stopped = false;

  function take(text: string, end: number): boolean {
    const record = parseJson<T>(text);
    if (!record || typeof record !== 'object') return false;
    try {
      stopped ||= visit(record, end, start) === 'stop';
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
      skipped++;
    }
    return true;
  }

  function takeLine(line: Buffer | undefined, end: number): void {
    if (!line) return void skipped++;
    if (take(line.toString(), end)) return;
    let at = end - line.length;
    for (const piece of piecesOf(line)) {
      const text = piece.toString().trim();
      at += piece.length;
      if (text && !take(text, at)) skipped++;
    }
  }

  let held: Buffer[] = [];
  let lineStart = from.bytes;
  let offset = from.bytes;
  const lineTo = (end: number): Buffer | undefined => {
    if (end - lineStart > LONGEST_LINE) return undefined;
    return held.length === 1 ? held[0] : Buffer.concat(held);
  };
  for await (const chunk of contentOf(path, limit, from.bytes)) {
    let at = 0;
    for (let to; (to = chunk.indexOf(10, at) + 1) > 0; at = to) {
      held.push(chunk.subarray(at, to));
      takeLine(lineTo(offset + to), offset + to);
      if (stopped) return skipped;
      held = [];
      lineStart = offset + to;
      start = { bytes: lineStart, skipped };
    }
    offset += chunk.length;
    if (offset - lineStart <= LONGEST_LINE) held.push(chunk.subarray(at));
  }
  if (offset > lineStart) takeLine(lineTo(offset), offset);
  return skipped;
}

/** For a field that is kept, so that a record of the wrong shape cannot fail a later step. */
export const asText = (value: unknown): string | undefined =>
  typeof value === 'string' && value ? value : undefined;

/**
 * Parts a line on which records ran together. Inside a string the quote would be escaped, and a
 * nested object follows `:`, `,` or `[`, so any other `{"` starts a record.
 */
function piecesOf(line: Buffer): Buffer[] {
  const matches = line.toString('latin1').matchAll(/\{"(?<![:,[] ?\{")\w/g);
  const starts = [0, ...Array.from(matches, ({ index }) => index)];
  return starts.map((start, at) => line.subarray(start, starts[at + 1]));
}
