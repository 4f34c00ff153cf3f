/**
 * A line without what formatters change: white space, quotes, brackets around an expression, commas
 * and semicolons. Escapes go too, since a script spells a line with more of them than the file does.
 */
export const squeeze = (line: string): string =>
  line.replace(/\\+[nrt]|[\s\\'"`(),;\0]+/g, '').replace(/-{3,}/g, '---');

/** A shorter line, such as `return nil`, is in everybody's code. */
export const TELLING = 12;

/** A word for FTS5 that stands for a squeezed line. FNV-1a, twice, for 52 bits. */
export function lineToken(line: string): string {
  let [low, high] = [0x811c9dc5, line.length];
  for (let at = 0; at < line.length; at++) {
    low = Math.imul(low ^ line.charCodeAt(at), 0x01000193);
    high = Math.imul(high ^ low, 0x01000193) ^ (high >>> 15);
  }
  return ((high >>> 12) * 2 ** 32 + (low >>> 0)).toString(36);
}

/** What a patch left in a file, squeezed and run together, so that no line break matters. */
export interface Written {
  /** A line break parts two hunks. */
  text: string;
  /** The length of each line, or of such a break. Negative for one that was there before. */
  lengths: number[];
  added: string[];
  removed: string[];
}

export function writtenBy(hunks: string[][]): Written {
  const written: Written = { text: '', lengths: [], added: [], removed: [] };
  const squeezed = hunks.map((lines) =>
    lines
      .map((line) => ({ sign: line[0], text: squeeze(line.slice(1)) }))
      .filter(({ sign, text }) => text && sign !== '\\'),
  );
  for (const lines of squeezed) {
    // A line that is taken out and put back was at most indented.
    const gone = lines.filter(({ sign }) => sign === '-').map(({ text }) => text);
    const left = new Map<string, number>();
    for (const text of gone) left.set(text, (left.get(text) ?? 0) + 1);
    for (const { sign, text } of lines.filter(({ sign }) => sign !== '-')) {
      const isNew = sign === '+' && !left.get(text);
      if (isNew) written.added.push(text);
      else if (sign === '+') left.set(text, left.get(text)! - 1);
      written.text += text;
      written.lengths.push(isNew ? text.length : -text.length);
    }
    for (const [text, count] of left) if (count > 0) written.removed.push(text);
    written.text += '\n';
    written.lengths.push(-1);
  }
  return written;
}
