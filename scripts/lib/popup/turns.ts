import type { Entry, Turn } from '../conversation/model.ts';
import { clip, harmless, oneLine } from '../system/text.ts';
import type { Style } from '../ui/style.ts';
import { age } from '../ui/units.ts';
import { type Page, printable, wrap } from './cells.ts';

/** Of each message. `forkmux history` has the rest. */
const MOST_CHARACTERS = 20_000;
/** How far the preview scrolls past the chosen turn, either way. */
const MORE_LINES = 100;

/** The chosen turn, from its start or from the first of `words`, among its neighbours. */
export function turnsPage(
  turns: Turn[],
  chosen: number,
  words: string[],
  { width, height }: { width: number; height: number },
  style: Style,
  changed: string[] = [],
): Page {
  // A short word would be found inside too many others.
  const escaped = words.map((word) =>
    /^\w{1,3}$/.test(word) ? `\\b${word}\\b` : word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'),
  );
  const sought = words.length > 0 ? new RegExp(escaped.join('|'), 'gi') : undefined;
  const block = (turn: Turn): string[] => {
    const edge = turn.number === chosen ? style.cyan('┃ ') : '  ';
    const lines = [
      ...turnLines(turn, sought, width - 2, style),
      ...(turn.number === chosen ? changed : []),
    ];
    return [...lines.map((line) => edge + line), ''];
  };
  const beside = (step: 1 | -1): string[] => {
    const lines: string[] = [];
    for (let at = chosen - 1 + step; turns[at] && lines.length < MORE_LINES; at += step)
      lines.splice(step > 0 ? lines.length : 0, 0, ...block(turns[at]!));
    return lines;
  };

  const before = beside(-1);
  const own = block(turns[chosen - 1]!);
  const found = sought ? own.findIndex((line) => harmless(line).search(sought) >= 0) : 0;
  const ago = age(turns[chosen - 1]!.timestamp);
  return {
    lines: [...before, ...own, ...beside(1)].slice(0, -1),
    top: before.length + (found < height - 2 ? 0 : found - (height >> 2)),
    caption: `turn ${chosen} of ${turns.length}${ago && ` · ${ago}`}`,
  };
}

function turnLines(
  { entries }: Turn,
  sought: RegExp | undefined,
  width: number,
  style: Style,
): string[] {
  const mark = (text: string): string =>
    sought && style.colour ? text.replace(sought, '\x1b[30;43m$&\x1b[39;49m') : text;
  return entries.flatMap((entry) => {
    if (entry.kind === 'tool_result') return [];
    if (entry.kind === 'tool_call') return style.dim(mark(oneLine(callText(entry), width)));
    const text = mark(
      printable(clip(entry.text.trim(), MOST_CHARACTERS)).replace(/\n{3,}/g, '\n\n'),
    );
    if (entry.kind === 'assistant') return wrap(text, width);
    return wrap(text, width - 2).map(
      (line, at) => (at ? '  ' : style.cyan('❯ ')) + style.bold(line),
    );
  });
}

/** A tool's first text argument is nearly always its subject: a path, a command or a pattern. */
function callText({ tool, input }: Entry & { kind: 'tool_call' }): string {
  const values = typeof input === 'object' ? Object.values(input ?? {}) : [input];
  const subject: string = values.flat().find((value) => typeof value === 'string') ?? '';
  return `· ${tool} ${subject.slice(0, 400).replace(/^\/\S+\/([^/\s]+\/[^/\s]+)$/, '…/$1')}`;
}
