import type { Health } from '../search/health.ts';
import { harmless, plural } from '../system/text.ts';
import type { Style } from './style.ts';
import { table } from './table.ts';
import { size } from './units.ts';

const PROBLEMS = 5;

export function healthText(
  { index, vectors, archive, problems }: Health,
  style: Style,
  { others = [], isUnderWay = false }: { others?: string[][]; isUnderWay?: boolean },
): string {
  const skipped =
    index.skipped_lines > 0 ? `, ${plural(index.skipped_lines, 'bad line')} skipped` : '';
  const rows = [
    ['Index', `${plural(index.conversations, 'conversation')}, ${size(index.bytes)}${skipped}`],
    [
      'Vectors',
      `${vectorsText(vectors, isUnderWay)} (${vectors.provider}, ${harmless(vectors.model)})`,
    ],
    [
      'Archive',
      `${archive.enabled ? '' : 'off; '}${plural(archive.conversations, 'conversation')}, ${size(archive.bytes)}`,
    ],
    ...others,
  ];
  const more =
    problems.length > PROBLEMS
      ? [`And ${problems.length - PROBLEMS} more, which --json lists.`]
      : [];
  return [
    table(rows.map(([name, text]) => [style.bold(name!), text!])),
    ...[...problems.slice(0, PROBLEMS), ...more].map((problem) => style.yellow(harmless(problem))),
  ].join('\n');
}

function vectorsText(
  { state, done, downloaded_bytes, hnswlib }: Health['vectors'],
  isUnderWay: boolean,
): string {
  if (state === 'ready') return hnswlib ? 'ready' : 'ready, but slower without hnswlib-node';
  if (isUnderWay) return 'being made in the background; forkmux status shows how far';
  if (state === 'incomplete')
    return `${Math.floor(done * 100)}% made; forkmux index --all makes the rest`;
  return downloaded_bytes > 0
    ? `${size(downloaded_bytes)} of the model downloaded so far`
    : 'no model yet; forkmux index --all downloads it';
}
