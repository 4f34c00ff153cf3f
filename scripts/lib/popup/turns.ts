import type { Entry, Turn } from '../conversation/model.ts';
import { findQuote, type Quote } from '../conversation/passage.ts';
import { clip, oneLine } from '../system/text.ts';
import type { Style } from '../ui/style.ts';
import { age } from '../ui/units.ts';
import { type Page, printable, wrap } from './cells.ts';

/** Of each message. `forkmux history` has the rest. */
const MOST_CHARACTERS = 20_000;
const BEFORE_QUOTE = 2000;
/** How far the preview scrolls past the chosen turn, either way. */
const MORE_LINES = 100;

/** The chosen turn among its neighbours, from its start or from where the quote is in it. */
export function turnsPage(
  turns: Turn[],
  chosen: number,
  quote: Quote | undefined,
  { width, height }: { width: number; height: number },
  style: Style,
  changed: string[] = [],
): Page {
  const words =
    quote?.highlights.flatMap((range) => quote.snippet.slice(...range).split(' ')) ?? [];
  // A short word would be found inside too many others.
  const escaped = words.map((word) =>
    /^\w{1,3}$/.test(word) ? `\\b${word}\\b` : word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'),
  );
  const sought = words.length > 0 ? new RegExp(escaped.join('|'), 'gi') : undefined;
  const edged = (lines: string[], edge: string): string[] => [
    ...lines.map((line) => edge + line),
    '',
  ];
  const linesOf = (entries: Entry[]): string[] => entryLines(entries, sought, width - 2, style);
  const block = (turn: Turn): string[] => edged(linesOf(turn.entries), '  ');
  const beside = (step: 1 | -1): string[] => {
    const lines: string[] = [];
    for (let at = chosen - 1 + step; turns[at] && lines.length < MORE_LINES; at += step)
      lines.splice(step > 0 ? lines.length : 0, 0, ...block(turns[at]!));
    return lines;
  };

  const before = beside(-1);
  const { entries, lead } = withQuote(turns[chosen - 1]!.entries, quote);
  const own = edged([...linesOf(entries), ...changed], style.cyan('┃ '));
  const found = Math.max(0, linesOf(lead).length - 1);
  const ago = age(turns[chosen - 1]!.timestamp);
  return {
    lines: [...before, ...own, ...beside(1)].slice(0, -1),
    top: before.length + (found < height - 2 ? 0 : found - (height >> 2)),
    caption: `turn ${chosen} of ${turns.length}${ago && ` · ${ago}`}`,
  };
}

/** A turn's entries with the quote in view, and what comes before it. A tool's text is not shown, so that is added. */
function withQuote(all: Entry[], quote: Quote | undefined): { entries: Entry[]; lead: Entry[] } {
  if (!quote?.snippet) return { entries: all, lead: [] };
  const texts = all.map((entry) =>
    entry.kind === 'user' || entry.kind === 'assistant' ? entry.text : '',
  );
  const place = findQuote(texts, quote);
  if (!place)
    return {
      entries: all.toSpliced(1, 0, { kind: 'assistant', text: `· ${quote.snippet}` }),
      lead: all.slice(0, 1),
    };

  const entry = all[place.index] as Extract<Entry, { kind: 'user' | 'assistant' }>;
  // Neither a long message nor a long paragraph may be cut before the quote.
  const paragraph = entry.text.lastIndexOf('\n', place.offset) + 1;
  const isFar = place.offset > MOST_CHARACTERS / 2 || place.offset - paragraph > BEFORE_QUOTE;
  const from = isFar ? Math.max(0, place.offset - BEFORE_QUOTE) : 0;
  const upTo = (end?: number): Entry => ({
    ...entry,
    text: (from > 0 ? '…' : '') + entry.text.slice(from, end),
  });
  return {
    entries: all.with(place.index, upTo()),
    lead: [...all.slice(0, place.index), upTo(place.offset + 1)],
  };
}

function entryLines(
  entries: Entry[],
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
