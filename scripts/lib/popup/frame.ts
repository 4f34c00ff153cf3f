import { shortPath } from '../system/paths.ts';
import { oneLine, plural } from '../system/text.ts';
import { agentRemark } from '../ui/agents.ts';
import type { Style } from '../ui/style.ts';
import { COLOURS } from '../ui/tree.ts';
import { widthOf } from '../ui/width.ts';
import { clamp, cut, fit, printable, spread, wrap } from './cells.ts';
import { RESET } from './colours.ts';
import type { Mouse } from './input.ts';
import { BINDINGS, hintsFor } from './keys.ts';
import { List } from './list.ts';
import type { Item } from './listing.ts';
import type { Popup } from './popup.ts';
import type { Hint } from './sheet.ts';
import type { Drawing } from './terminal.ts';

/** Narrower than this, the preview goes under the list. */
const SIDE_BY_SIDE = 64;
const HEAD_LINES = 2;
const WHEEL_LINES = 3;

/** Lays the popup out: the query, the list beside the preview, any message, and the help line. */
export class Frame {
  private readonly list: List;
  private listSize = { width: 0, height: 0 };

  constructor(private readonly popup: Popup) {
    this.list = new List(popup.listing, popup.context.style);
  }

  draw(width: number, height: number): Drawing {
    const { popup } = this;
    const answer = popup.sheet?.input?.draw(width - 2);
    const sheet = this.sheetLines(width - 2, Math.max(2, height >> 1), answer?.line);
    const room = Math.max(1, height - HEAD_LINES - sheet.length - 2);
    const body = popup.showsKeys ? this.keysBody(width, room) : this.body(width, room);
    const status = width >= 50 ? this.status() : '';
    const queryWidth = Math.max(4, width - widthOf(status) - 3);
    const query = popup.sheet?.answer ? undefined : popup.query.draw(queryWidth);
    const head =
      query?.line ?? popup.context.style.dim(fit(`❯ ${popup.listing.query}`, queryWidth));
    const foot = [...sheet, this.helpLine(width - 2)].map((line) => cut(` ${line}`, width));
    const lines = [cut(` ${head} ${status}`, width), ...body, ...foot];
    const row = answer ? height - 2 : height - lines.length;
    const input = answer ?? query;
    return {
      lines: lines.slice(-height),
      cursor: input && row >= 0 ? { row, column: input.column + 1 } : undefined,
    };
  }

  mouse({ type, x, y }: Mouse): void {
    const { listing, preview, sheet, doing, showsKeys } = this.popup;
    if (sheet?.answer || doing !== undefined || showsKeys) return;
    const inList = x < this.listSize.width && y - HEAD_LINES < this.listSize.height;
    const item = inList ? this.list.owners[y - HEAD_LINES] : undefined;
    if (type === 'wheel up' || type === 'wheel down') {
      const step = type === 'wheel up' ? -1 : 1;
      if (inList) listing.move(step);
      else preview.scroll(step * WHEEL_LINES);
    } else if (item !== undefined) {
      listing.move(item - listing.at);
      if (type === 'double click') this.popup.press({ name: 'enter' });
    }
  }

  /** With the rules above and below it. */
  private body(width: number, height: number): string[] {
    const { listing, context } = this.popup;
    const { dim } = context.style;
    const rule = (length: number): string => dim('─'.repeat(length));
    if (width < SIDE_BY_SIDE) {
      const upper = Math.max(1, height >> 1);
      const lower = Math.max(0, height - upper - 1);
      const left = this.listLines(width, upper);
      const { heading, lines } = this.previewLines(width, lower);
      const under = height > upper ? [heading, ...lines] : [];
      return [rule(width), ...left, ...under, rule(width)];
    }
    const share = listing.isSearching ? width * 0.47 : Math.min(width * 0.42, 48);
    const edge = Math.round(clamp(share, 28, 80));
    const left = this.listLines(edge, height);
    const { heading, lines } = this.previewLines(width - edge - 1, height);
    // Terminals disagree on the width of some emoji, so the divider is put in its column outright.
    const divider = `${RESET}\x1b[${edge + 1}G${dim('│')}`;
    return [
      rule(edge) + dim('┬') + heading,
      ...left.map((line, at) => line + divider + lines[at]),
      rule(edge) + dim('┴') + rule(width - edge - 1),
    ];
  }

  private listLines(width: number, height: number): string[] {
    const { listing, context } = this.popup;
    this.listSize = { width, height };
    const lines = this.list.draw(width, height);
    if (lines.length > 0) return filled(lines, width, height);
    const empty = !listing.isSearching
      ? 'No conversation is open.\n\nType to find a past one, and fork it.'
      : listing.indexing
        ? 'Indexing your history…'
        : 'No conversation matches.';
    const said = wrap(empty, width - 2).map((line) => ` ${context.style.dim(line)}`);
    return filled(said, width, height);
  }

  private previewLines(width: number, height: number): { heading: string; lines: string[] } {
    const { listing, preview, context } = this.popup;
    const { style } = context;
    const item = listing.selected;
    preview.show(item, listing.query);
    if (!item) return { heading: style.dim('─'.repeat(width)), lines: filled([], width, height) };

    const { lines, caption } = preview.draw(width - 2, Math.max(0, height - 1));
    const tabs = preview.views.map((view) =>
      view !== preview.view
        ? style.dim(view)
        : style.colour
          ? style.bold(style.cyan(view))
          : `[${view}]`,
    );
    const start = `${style.dim('─')} ${tabs.join(' ')} `;
    const spare = width - widthOf(start);
    const end = caption
      ? ` ${caption.length + 3 > spare ? caption.split(' · ')[0] : caption} `
      : '';
    const between = style.dim('─'.repeat(Math.max(0, spare - widthOf(end))));
    return {
      heading: cut(start + between + end, width),
      lines: filled(
        [aboutLine(item, width - 2, style), ...lines].map((line) => ` ${line}`),
        width,
        height,
      ),
    };
  }

  private keysBody(width: number, height: number): string[] {
    const { cyan, dim } = this.popup.context.style;
    const lines = BINDINGS.flatMap(({ help }) =>
      help ? `${cyan(help[0].padStart(11))}  ${help[1]}` : [],
    );
    const rule = dim('─'.repeat(width));
    return [rule, ...filled(lines, width, height), rule];
  }

  private sheetLines(width: number, most: number, answer?: string): string[] {
    const { sheet, listing, context } = this.popup;
    const [note] = listing.isSearching ? listing.notes : [];
    if (!sheet) return note ? wrap(printable(note), width).slice(0, 2).map(context.style.dim) : [];
    const input = answer ? [answer] : [];
    return [...wrap(sheet.text, width).slice(0, most - input.length), ...input];
  }

  private status(): string {
    const { listing, context } = this.popup;
    const { style } = context;
    if (listing.isSearching) return listing.indexing ? style.dim('indexing…') : '';
    return (['busy', 'waiting', 'failed'] as const)
      .flatMap((state) => {
        const count = listing.forks.filter((fork) => fork.state === state).length;
        return count > 0 ? style[COLOURS[state]](`${count} ${state}`) : [];
      })
      .join('  ');
  }

  /** What does not fit is dropped, but never the last hint. */
  private helpLine(width: number): string {
    const { popup } = this;
    const { cyan, dim } = popup.context.style;
    if (popup.doing) return dim(popup.doing);
    const back: Hint[] | undefined = popup.showsKeys ? [['esc', 'back']] : undefined;
    const hints = (back ?? popup.sheet?.hints?.() ?? hintsFor(popup)).map(
      ([key, does]) => `${cyan(key)} ${dim(does)}`,
    );
    while (hints.length > 2 && widthOf(hints.join('  ')) > width) hints.splice(-2, 1);
    return hints.join('  ');
  }
}

const filled = (lines: string[], width: number, height: number): string[] =>
  Array.from({ length: height }, (_, at) => fit(lines[at] ?? '', width));

function aboutLine({ fork, hit }: Item, width: number, style: Style): string {
  if (fork?.state === 'waiting' && fork.detail)
    return style.yellow(`Waits for you: ${oneLine(fork.detail)}`);
  const { cwd, provider } = fork ?? hit!;
  const forks = hit?.forks.length;
  const facts = [agentRemark(provider), forks && `+${plural(forks, 'fork')}`]
    .filter(Boolean)
    .join(' · ');
  const path = endOf(oneLine(shortPath(cwd ?? ''), 500), width - (facts ? facts.length + 1 : 0));
  return style.dim(spread(path, facts, width));
}

/** The end of a path says the most. */
function endOf(path: string, width: number): string {
  let end = path;
  while (widthOf(end) > width && /.\/.+\//.test(end)) end = end.replace(/^(…\/)?.[^/]*/, '…');
  return end;
}
