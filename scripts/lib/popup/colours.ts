export const RESET = '\x1b[0m';

/** The only escape codes that text in the popup may hold. */
export const COLOUR_CODE = /(\x1b\[[\d;:]*m)/g;

export const withoutColours = (text: string): string => text.replace(COLOUR_CODE, '');

/** Makes each line stand alone: it starts with the styles in force there, and ends with none. */
export function carryColours(lines: string[]): string[] {
  const styles = new Map<number, string>();
  return lines.map((line) => {
    const start = [...styles.values()].map((style) => `\x1b[${style}m`).join('');
    for (const code of line.match(COLOUR_CODE) ?? []) apply(code.slice(2, -1), styles);
    return start + line + (styles.size > 0 ? RESET : '');
  });
}

/** A number, or a colour with the numbers that belong to it. */
const STYLE = /[345]8;5;\d+|[345]8;2;\d+;\d+;\d+|[\d:]+/g;

/** `styles` holds each style under the number that ends it. */
function apply(code: string, styles: Map<number, string>): void {
  for (const style of code.match(STYLE) ?? ['0']) {
    const number = parseInt(style);
    const end = endOf(number);
    if (number === 0) styles.clear();
    else if (number === end) styles.delete(end);
    else styles.set(end, style);
  }
}

function endOf(number: number): number {
  if (number === 1) return 22;
  if (number < 10) return number + 20;
  if (number < 30) return number;
  // The bright colours, from 90, end as those from 30 do.
  return Math.floor((number % 60) / 10) * 10 + 9;
}
