import { widthOf } from './width.ts';

/** In a fitted table, this invisible mark stands where the last column starts, and wraps. */
export const LAST_COLUMN = '\u2063';

const NARROWEST = { column: 12, last: 16 };

let room = Infinity;

/** From now on, tables shorten their widest columns to fit. */
export const fitTablesTo = (width: number): void => void (room = width);

export const tableRoom = (): number => room;

/** Lines up cells by their width on a terminal. The last column is not padded. */
export function table(rows: string[][]): string {
  const columns = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const sizes = Array.from({ length: columns - 1 }, (_, at) => sizesIn(rows, at));
  const widths = sizes.map(largest);
  const isFitted = room < Infinity;
  const fits =
    !isFitted ||
    shorten(widths, room - Math.min(largest(sizesIn(rows, columns - 1)), NARROWEST.last));
  // In a split pane, all but the first column run on as text.
  if (!fits && columns > 2)
    return table(rows.map(([first = '', ...rest]) => [first, rest.filter(Boolean).join('  ')]));

  return rows
    .map((row, number) => {
      let line = '';
      for (let at = 0; at < widths.length; at++) {
        const gap = widths[at]! - sizes[at]![number]!;
        const cell = gap < 0 ? cutTo(row[at]!, widths[at]!) : (row[at] ?? '');
        line += cell + ' '.repeat(2 + (gap < 0 ? widths[at]! - widthOf(cell) : gap));
      }
      const last = row[columns - 1] ?? '';
      return (line + (isFitted && last ? LAST_COLUMN : '') + last).trimEnd();
    })
    .join('\n');
}

const sizesIn = (rows: string[][], column: number): number[] =>
  rows.map((row) => widthOf(row[column] ?? ''));

const largest = (sizes: number[]): number => sizes.reduce((most, size) => Math.max(most, size), 0);

/** A line whose text wraps under itself, not under its label. */
export const labelled = (label: string, text: string): string =>
  `${label} ${room < Infinity ? LAST_COLUMN : ''}${text}`;

/** False if they cannot be made to fit. */
function shorten(widths: number[], total: number): boolean {
  for (let over = widths.reduce((sum, width) => sum + width + 2, -total); over > 0; over--) {
    const at = widths.indexOf(Math.max(...widths));
    if (!(widths[at]! > NARROWEST.column)) return false;
    widths[at]!--;
  }
  return true;
}

/** Colours stay, so that each one that starts also ends. */
function cutTo(cell: string, width: number): string {
  let left = width - 1;
  return `${cell.replace(/\x1b\[\d+m|\P{M}\p{M}*/gu, (part) => (part.startsWith('\x1b') || (left -= widthOf(part)) >= 0 ? part : ''))}…`;
}
