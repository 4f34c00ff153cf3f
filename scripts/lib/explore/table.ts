import { harmless, oneLine } from '../system/text.ts';
import type { ComparisonRow } from './rows.ts';

const hasCost = (all: ComparisonRow[]): boolean => all.some(({ cost }) => cost !== null);

export const headingsOf = (all: ComparisonRow[]): string[] => [
  ...['fork', 'approach', 'state', 'check', 'files', 'lines', 'tokens', 'time'],
  ...(hasCost(all) ? ['cost'] : []),
];

/** A fork's cells, in the same words for the user and for the parent's model. */
export function cellsOf(fork: ComparisonRow, all: ComparisonRow[]): string[] {
  const { name, approach, provider, changes, tokens, seconds } = fork;
  const isRace = all.some((other) => other.provider !== provider);
  return [
    harmless(name) + (isRace ? ` (${provider})` : ''),
    oneLine(approach ?? '-', 24),
    stateOf(fork),
    checkOf(fork),
    String(changes?.files ?? '-'),
    changes ? `+${changes.insertions} -${changes.deletions}` : '-',
    short(tokens.input + tokens.output),
    clock(seconds),
    ...(hasCost(all) ? [dollars(fork.cost)] : []),
  ];
}

/** What they spent together. */
export function totalCells(all: ComparisonRow[]): string[] {
  const sum = (of: (fork: ComparisonRow) => number): number =>
    all.reduce((total, fork) => total + of(fork), 0);
  const more = all.some(({ cost }) => cost === null) ? '+' : '';
  return [
    ...['total', '', '', '', '', ''],
    short(sum(({ tokens }) => tokens.input + tokens.output)),
    clock(sum(({ seconds }) => seconds)),
    ...(hasCost(all) ? [dollars(sum(({ cost }) => cost ?? 0)) + more] : []),
  ];
}

const dollars = (cost: number | null): string => (cost === null ? '-' : `~$${cost.toFixed(2)}`);

/** What holds a fork up, or else how it summed up. */
export function remarkOf({ state, detail, summary, finished }: ComparisonRow): string {
  if (state === 'waiting') return `Waits for the user: ${detail ?? 'a question'}`;
  if (state === 'failed' && detail) return `Its last output: ${detail.split('\n').at(-1)}`;
  return summary || (finished ? 'It gave no reply. Its pane may say why.' : '');
}

/** The last lines of a check that did not pass. */
export const complaintOf = ({ check }: ComparisonRow): string =>
  check.passed === false ? check.output.split('\n').filter(Boolean).slice(-3).join('\n') : '';

function stateOf({ state, finished, closed, timed_out }: ComparisonRow): string {
  const now = closed ? 'closed' : finished ? 'done' : state;
  if (!timed_out) return now;
  return finished ? `${now}, late` : `${now}, timed out`;
}

function checkOf({ check: { state, seconds, stale } }: ComparisonRow): string {
  if (state === 'none') return '-';
  const time = seconds === null ? '' : ` ${clock(seconds)}`;
  return `${state.replace('_', ' ')}${time}${stale ? ', stale' : ''}`;
}

function clock(exact: number): string {
  const seconds = Math.round(exact);
  if (exact < 10) return `${exact.toFixed(1)}s`;
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

function short(count: number): string {
  if (count < 1000) return String(count);
  return count < 1e6 ? `${(count / 1e3).toFixed(1)}k` : `${(count / 1e6).toFixed(1)}M`;
}
