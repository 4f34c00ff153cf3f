import { clip, harmless } from '../system/text.ts';
import {
  stripTerminalSequences,
  truncateToWidth,
  visibleWidth,
  wrapTextWithAnsi,
} from './toolkit.ts';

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
  const spare = width - visibleWidth(line);
  return spare >= 0 ? line + ' '.repeat(spare) : truncateToWidth(line, width, '…', true);
}

/** `left` and `right` at the two ends of a line. It is `left` that gives way. */
export const spread = (left: string, right: string, width: number): string =>
  right ? `${fit(left, Math.max(1, width - visibleWidth(right) - 1))} ${right}` : left;

/** Text from anywhere, made fit to be measured and drawn. */
export const printable = (text: string): string =>
  harmless(text)
    .replaceAll('\t', '  ')
    .split(/[\n\u2028\u2029]/)
    .map((paragraph) => clip(paragraph, LONGEST_PARAGRAPH))
    .join('\n');

/** Wraps at words. An indented line or a list item goes on under its own start. */
export function wrap(text: string, width: number): string[] {
  return text.split('\n').flatMap((line) => {
    if (visibleWidth(line) <= width) return line;
    const lead = /^ *(?:[^\p{L}\p{N}\s] |\d+\. )?/u.exec(stripTerminalSequences(line))![0].length;
    const indent = Math.min(lead, width >> 2);
    return wrapTextWithAnsi(line, Math.max(2, width - indent)).map((part, at) =>
      at > 0 ? ' '.repeat(indent) + part : part,
    );
  });
}

export const clamp = (value: number, least: number, most: number): number =>
  Math.max(least, Math.min(value, most));
