import { harmless } from '../../system/text.ts';
import type { Term } from './terms.ts';

const LENGTH = 200;
const LEAD = 40;
/** A word is highlighted if it weighs this much of the rarest that the chunk has. */
const COUNTED = 0.4;

export type Range = [start: number, end: number];

export interface Snippet {
  /** One line, safe for a terminal. */
  snippet: string;
  /** Where in it the query's words are, in UTF-16 units. */
  highlights: Range[];
}

/** The stretch of a chunk that has most of the query, by the weight of its words. */
export function snippetOf(chunk: string, terms: (Term & { rarity?: number })[]): Snippet {
  const text = harmless(chunk).replace(/\s+/g, ' ').trim();
  const plain = folded(text);
  const all = terms
    .flatMap(({ shown, rarity = 1 }) =>
      marksOf(folded(shown), plain, text).map((range) => ({ shown, rarity, range })),
    )
    .sort((a, b) => a.range[0] - b.range[0]);
  // A common word did little for the hit, unless it stands next to one that did.
  const least = Math.max(...all.map(({ rarity }) => rarity)) * COUNTED;
  const marks = all.filter(({ range }, at) =>
    all
      .slice(Math.max(at - 1, 0), at + 2)
      .some(
        ({ rarity, range: [start, end] }) =>
          rarity >= least && start <= range[1] + 1 && end + 1 >= range[0],
      ),
  );

  let best = { at: 0, worth: 0 };
  for (const {
    range: [at],
  } of marks) {
    const inView = marks.filter(({ range }) => range[0] >= at && range[1] <= at + LENGTH - LEAD);
    const weights = new Map(inView.map(({ shown, rarity }) => [shown, rarity]));
    const worth = [...weights.values()].reduce((sum, rarity) => sum + rarity, 0);
    if (worth > best.worth) best = { at, worth };
  }
  const wanted = Math.min(best.at - LEAD, text.length - LENGTH);
  const start = wanted > 0 ? breakNear(text, wanted) : 0;
  const end = start + LENGTH < text.length ? breakNear(text, start + LENGTH) : text.length;
  const lead = start > 0 ? '…' : '';

  const highlights: Range[] = [];
  for (const { range } of marks.filter(({ range }) => range[0] >= start && range[1] <= end)) {
    const [from, to] = range.map((at) => at - start + lead.length) as Range;
    const last = highlights.at(-1);
    if (last && from <= last[1] + 1) last[1] = Math.max(last[1], to);
    else highlights.push([from, to]);
  }
  return {
    snippet: lead + text.slice(start, end).trimEnd() + (end < text.length ? '…' : ''),
    highlights,
  };
}

/** Lower case with no accents or wide forms, and each character still in its place. */
function folded(text: string): string {
  return text
    .replace(/[\u00c0-\u052f\u1e00-\u1fff\uff01-\uff5e]/g, (letter) => letter.normalize('NFKD')[0]!)
    .toLowerCase();
}

/** Near enough to FTS5's stemming for the eye. A word starts after a gap or at a capital. */
function marksOf(word: string, plain: string, text: string): Range[] {
  const stem = word.replace(/(?<=[a-z]{4})(?:ing|ed|es|s|e|y|ion)$/, '');
  const isLatin = /^[a-z\d]/.test(word);
  const ranges: Range[] = [];
  for (
    let at = plain.indexOf(stem);
    at >= 0 && ranges.length < 20;
    at = plain.indexOf(stem, at + stem.length)
  ) {
    if (isLatin && /[a-z\d]/.test(plain[at - 1] ?? '') && !/[A-Z]/.test(text[at]!)) continue;
    const isUpper = /^[A-Z]{2,}$/.test(text.slice(at, at + stem.length));
    const rest = isUpper ? /^(?:[A-Z]+(?![a-z])|[a-z]*)/ : /^[a-z\u00df-\u017f]*/;
    const ending = isLatin
      ? rest.exec(text.slice(at + stem.length, at + stem.length + 20))![0]
      : '';
    if (ending.length <= stem.length) ranges.push([at, at + stem.length + ending.length]);
  }
  return ranges;
}

/** After a space if one is near, else anywhere but inside a character. */
function breakNear(text: string, at: number): number {
  const space = text.lastIndexOf(' ', at);
  if (space > at - 20 && space >= 0) return space + 1;
  while (at > 0 && /[\udc00-\udfff]|[\u0300-\u036f]|\u200d|\ufe0f/.test(text[at]!)) at--;
  return at;
}
