import type { ComparisonRow } from '../explore/rows.ts';
import { cellsOf, complaintOf, headingsOf, remarkOf, totalCells } from '../explore/table.ts';
import { clip, harmless, oneLine } from '../system/text.ts';
import type { Style } from './style.ts';
import { table } from './table.ts';

const SUMMARY_CHARACTERS = 600;

export function comparisonText(forks: ComparisonRow[], style: Style): string {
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
  const notes = forks.flatMap((fork) => {
    const remark = clip(
      harmless(remarkOf(fork))
        .trim()
        .replace(/\n\s*\n/g, '\n'),
      SUMMARY_CHARACTERS,
    );
    const printed = complaintOf(fork).split('\n').filter(Boolean);
    if (!remark && printed.length === 0) return [];
    return [
      `${style.bold(`${harmless(fork.name)}:`)} ${remark.replaceAll('\n', '\n  ')}`,
      ...printed.map((line) => style.dim(`  check: ${oneLine(line, 200)}`)),
    ].join('\n');
  });
  return [table([headingsOf(forks).map(style.dim), ...rows, ...total]), ...notes].join('\n\n');
}

function paintOf({ state, finished, timed_out }: ComparisonRow, style: Style): Style['red'] {
  if (finished) return style.green;
  if (state === 'failed' || state === 'stopped') return style.red;
  return state === 'waiting' || timed_out ? style.yellow : style.cyan;
}
