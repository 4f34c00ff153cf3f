/** A stretch of a conversation's text on one line, and where in it the words are that matter. */
export interface Quote {
  snippet: string;
  highlights: [start: number, end: number][];
}

/** Which of these texts a quote is from, and where in it the first highlight is. */
export function findQuote(
  texts: string[],
  { snippet, highlights }: Quote,
): { index: number; offset: number } | undefined {
  const from = highlights[0]?.[0] ?? 0;
  const words = (text: string): string[] => text.replace(/^…|…$/g, '').split(' ');
  const [before, after] = [words(snippet.slice(0, from)), words(snippet.slice(from))];
  const pattern = (some: string[]): string =>
    some.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('\\s+');
  // The quote may run on into another message, either way.
  for (const [back, on] of [
    [Infinity, Infinity],
    [0, Infinity],
    [4, 4],
    [0, 4],
    [4, 1],
  ] as const) {
    const sought = new RegExp(
      `(${pattern(back ? before.slice(-back) : [])})${pattern(after.slice(0, on))}`,
    );
    for (const [index, text] of texts.entries()) {
      const found = sought.exec(text);
      if (found?.[0]) return { index, offset: found.index + found[1]!.length };
    }
  }
  return undefined;
}

/** About `length` characters around an offset, with a mark wherever some are left out. */
export function excerpt(text: string, offset: number, length: number): string {
  const start = Math.max(0, Math.min(offset - (length >> 2), text.length - length));
  const part = text.slice(start, start + length).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');
  return `${start > 0 ? '[…] ' : ''}${part}${start + length < text.length ? ' […]' : ''}`;
}
