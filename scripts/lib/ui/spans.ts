import type { Line, Span } from '../../../mod/protocol.ts';
import { harmless } from '../system/text.ts';
import { LAST_COLUMN } from './table.ts';

const STYLES: Record<string, Omit<Span, 'text'>> = {
  1: { bold: true },
  2: { dimColor: true },
  22: { bold: undefined, dimColor: undefined },
  31: { color: 'red' },
  32: { color: 'green' },
  33: { color: 'yellow' },
  36: { color: 'cyan' },
  39: { color: undefined },
};

/** The client refuses to draw more at once. */
const MOST = { lines: 600, characters: 60_000 };

/** Text in the colours of `Style` as data, for a client that draws no escape codes. */
export function linesOfSpans(text: string): Line[] {
  let style: Omit<Span, 'text'> = {};
  const spansOf = (part: string): Span[] =>
    part.split(/\x1b\[(\d+)m/).flatMap((piece, at) => {
      if (at % 2) style = { ...style, ...STYLES[piece] };
      return at % 2 || !piece ? [] : { ...style, text: harmless(piece).replaceAll('\t', '  ') };
    });

  const all = text.split('\n');
  const shown = text.slice(0, MOST.characters).split('\n', MOST.lines);
  if (shown.length < all.length || text.length > MOST.characters)
    shown.push('… The same command in a shell shows the rest.');
  return shown.map((line) => {
    const at = line.includes(LAST_COLUMN)
      ? line.indexOf(LAST_COLUMN)
      : /^ {0,8}/.exec(line)![0].length;
    return {
      lead: spansOf(line.slice(0, at)),
      rest: spansOf(line.slice(at).replace(LAST_COLUMN, '')),
    };
  });
}
