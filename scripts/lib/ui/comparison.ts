import type { ComparisonRow } from '../explore/rows.ts';
import { cellsOf, complaintOf, headingsOf, remarkOf, totalCells } from '../explore/table.ts';
import { clip, harmless, oneLine } from '../system/text.ts';
import type { Style } from './style.ts';
import { table, tableRoom } from './table.ts';
import { widthOf } from './width.ts';

const SUMMARY_CHARACTERS = 600;
/** The columns that give way, in this order, where the table would not fit. */
const SPARE = ['approach', 'files', 'time', 'tokens', 'cost', 'lines'];

export function comparisonText(forks: ComparisonRow[], style: Style, room = tableRoom()): string {
  const rows = forks.map((fork) => {
    const [name, approach, state, check, ...numbers] = cellsOf(fork, forks);
    const { passed, stale } = fork.check;
    const paintCheck = passed === null || stale ? style.dim : passed ? style.green : style.red;
    return [
      style.bold(name!),
      approach!,
      paintOf(fork, style)(state!),
      paintCheck(check!),
      ...numbers,
    ];
  });
  const total = forks.length > 1 ? [totalCells(forks).map((cell) => cell && style.dim(cell))] : [];
  const headings = headingsOf(forks);
  const all = [headings.map(style.dim), ...rows, ...total];
  const shown = headingsWithin(room, headings, all);
  const cells = all
    .map((row) => row.filter((_, at) => shown.includes(headings[at]!)))
    .filter((row) => row.slice(1).some(Boolean));
  const notes = forks.flatMap((fork) => {
    const remark = clip(
      harmless(remarkOf(fork))
        .trim()
        .replace(/\n\s*\n/g, '\n'),
      SUMMARY_CHARACTERS,
    );
    const printed = complaintOf(fork).split('\n').filter(Boolean);
    if (!remark && printed.length === 0) return [];
    const approach =
      fork.approach && !shown.includes('approach') ? ` (${oneLine(fork.approach, 24)})` : '';
    return [
      `${style.bold(`${harmless(fork.name)}${approach}:`)} ${remark.replaceAll('\n', '\n  ')}`,
      ...printed.map((line) => style.dim(`  check: ${oneLine(line, 200)}`)),
    ].join('\n');
  });
  return [table(cells), ...notes].join('\n\n');
}

function headingsWithin(room: number, headings: string[], rows: string[][]): string[] {
  const widths = new Map(
    headings.map((heading, at) => [heading, Math.max(...rows.map((row) => widthOf(row[at]!)))]),
  );
  for (const heading of SPARE)
    if ([...widths.values()].reduce((sum, width) => sum + width + 2, -2) > room)
      widths.delete(heading);
  return [...widths.keys()];
}

function paintOf({ state, finished, timed_out }: ComparisonRow, style: Style): Style['red'] {
  if (finished) return style.green;
  if (state === 'failed' || state === 'stopped') return style.red;
  return state === 'waiting' || timed_out ? style.yellow : style.cyan;
}
