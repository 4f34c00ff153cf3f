import { widthOf } from '../ui/width.ts';
import { cut, type Page, wrap } from './cells.ts';
import { carryColours, RESET, withoutColours } from './colours.ts';

/** A pane's screen, reflowed for a narrower place: rules are cut, gaps closed and text wrapped. */
export function screenPage(screen: string, width: number): Page {
  const lines: string[] = [];
  for (const line of withoutSidePanel(carryColours(screen.split('\n')))) {
    const text = withoutColours(line).trim();
    if (text) {
      const short = line.replace(/ +((?:\x1b\[[\d;:]*m)*)$/, '$1').replace(/ {9,}/g, '  ');
      lines.push(...(/[─╌━]{8}/.test(text) ? [shortRule(short, width)] : wrap(short, width)));
    } else if (lines.at(-1)) lines.push('');
  }
  if (lines.at(-1) === '') lines.pop();
  return { lines, top: Infinity };
}

/** In a wide pane Claude Code draws a panel beside the conversation, and reflowing would mix the two. */
function withoutSidePanel(lines: string[]): string[] {
  const edges = lines.map((line) =>
    [...line.matchAll(/│/g)].map(({ index }) => widthOf(line.slice(0, index))),
  );
  const edge = edges[0]?.find(
    (column) =>
      column > 20 && edges.filter((own) => own.includes(column)).length > lines.length / 2,
  );
  return lines.map((line, row) => {
    const nth = edges[row]!.indexOf(edge ?? -1);
    return nth < 0 ? line : `${line.split('│', nth + 1).join('│')}${RESET}`;
  });
}

/** An agent writes the conversation's name near the end of a rule, so it is the rule that is cut. */
function shortRule(line: string, width: number): string {
  const over = Math.max(0, withoutColours(line).length - width);
  const short = line.replace(/[─╌━]{8,}/, (rule) => rule.slice(Math.min(over, rule.length - 2)));
  return cut(short, width);
}
