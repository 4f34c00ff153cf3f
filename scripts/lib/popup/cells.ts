import { clip, harmless } from '../system/text.ts';
import { isNarrow, widthOf } from '../ui/width.ts';
import { carryColours, COLOUR_CODE, RESET, withoutColours } from './colours.ts';

/** What the preview shows, laid out for one width. */
export interface Page {
  lines: string[];
  /** The line to put at the top, as far as the end allows. */
  top: number;
  /** For the heading. */
  caption?: string;
}

const LONGEST_PARAGRAPH = 4000;

/** Exactly `width` cells wide. */
export function fit(line: string, width: number): string {
  const shown = cut(line, width, '…');
  return shown + ' '.repeat(Math.max(0, width - widthOf(shown)));
}

/** At most `width` cells wide, with `ending` where some was cut off. */
export function cut(line: string, width: number, ending = ''): string {
  if (widthOf(line) <= width) return line;
  let room = width - ending.length;
  if (room < 0) return '';
  let kept = '';
  for (const piece of piecesOf(line)) {
    if ((room -= widthOf(piece)) < 0) break;
    kept += piece;
  }
  return kept + (kept.includes('\x1b') ? RESET : '') + ending;
}

/** `left` and `right` at the two ends of a line. It is `left` that gives way. */
export const spread = (left: string, right: string, width: number): string =>
  right ? `${fit(left, Math.max(1, width - widthOf(right) - 1))} ${right}` : left;

/** Text from anywhere, made fit to be measured and drawn. */
export const printable = (text: string): string =>
  harmless(text)
    .replaceAll('\t', '  ')
    .split(/[\n\u2028\u2029]/)
    .map((paragraph) => clip(paragraph, LONGEST_PARAGRAPH))
    .join('\n');

/** Wraps at words. An indented line or a list item goes on under its own start. */
export function wrap(text: string, width: number): string[] {
  const lines = text.split('\n').flatMap((line) => {
    if (widthOf(line) <= width) return line;
    const lead = /^ *(?:[^\p{L}\p{N}\s] |\d+\. )?/u.exec(withoutColours(line))![0].length;
    const indent = Math.min(lead, width >> 2);
    return breakLine(line, width - indent).map((part, at) =>
      at > 0 ? ' '.repeat(indent) + part : part,
    );
  });
  return carryColours(lines);
}

/** Breaks at spaces and beside wide characters, and inside a word only if it fills a line. */
export function breakLine(line: string, width: number): string[] {
  const lines: string[] = [];
  let [text, used] = ['', 0];
  /** Where the last word starts, in `text` and in cells. */
  let [wordAt, wordColumn] = [0, 0];
  for (const piece of piecesOf(line)) {
    const size = widthOf(piece);
    if (size > 1) [wordAt, wordColumn] = [text.length, used];
    while (piece !== ' ' && size > 0 && used > 0 && used + size > width) {
      if (wordColumn === 0) [wordAt, wordColumn] = [text.length, used];
      lines.push(text.slice(0, wordAt).trimEnd());
      [text, used] = [text.slice(wordAt), used - wordColumn];
      [wordAt, wordColumn] = [0, 0];
    }
    // Spaces past the edge go with the break.
    if (piece !== ' ' || used < width) [text, used] = [text + piece, used + size];
    if (piece === ' ' || size > 1) [wordAt, wordColumn] = [text.length, used];
  }
  return [...lines, text];
}

let segmenter: Intl.Segmenter | undefined;

/** A line's characters, as a reader counts them, and its colour codes. */
export function* piecesOf(line: string): Generator<string> {
  for (const [at, part] of line.split(COLOUR_CODE).entries()) {
    if (at % 2) yield part;
    else if (isNarrow(part)) yield* part;
    else
      for (const { segment } of (segmenter ??= new Intl.Segmenter()).segment(part)) yield segment;
  }
}

export const clamp = (value: number, least: number, most: number): number =>
  Math.max(least, Math.min(value, most));
