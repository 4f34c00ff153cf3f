import { basename } from 'node:path';
import type { ListedNode } from '../navigate/list-open.ts';
import type { Hit } from '../search/query/rank.ts';
import type { Snippet } from '../search/query/snippet.ts';
import { clip, oneLine } from '../system/text.ts';
import type { State } from '../tree/node.ts';
import { agentRemark } from '../ui/agents.ts';
import { highlighted, projectName } from '../ui/hits.ts';
import type { Style } from '../ui/style.ts';
import { branchesOf, COLOURS } from '../ui/tree.ts';
import { age } from '../ui/units.ts';
import { widthOf } from '../ui/width.ts';
import { workFacts } from '../ui/work.ts';
import { breakLine, clamp, spread } from './cells.ts';
import { carryColours } from './colours.ts';
import type { Item, Listing } from './listing.ts';

const HIT_HEIGHT = 3;

const MARKS: Record<State, string> = {
  starting: '◌',
  busy: '◐',
  waiting: '◆',
  idle: '●',
  failed: '✗',
  stopped: '○',
};

/** The left side: a window on the listing that follows the selection. */
export class List {
  /** Which item each drawn line belongs to. */
  owners: number[] = [];
  private top = 0;

  constructor(
    private readonly listing: Listing,
    private readonly style: Style,
  ) {}

  draw(width: number, height: number): string[] {
    const { listing, style } = this;
    listing.room = Math.ceil(height / HIT_HEIGHT);
    const { items, at, isSearching } = listing;
    const branches = isSearching ? [] : branchesOf(listing.forks);
    this.follow(items, at, height);

    const lines: string[] = [];
    this.owners = [];
    for (let index = this.top; index < items.length && lines.length < height; index++) {
      const { fork, hit } = items[index]!;
      const name = index === at ? style.bold : String;
      const own = hit
        ? hitLines(hit, fork, name, width - 2, style)
        : [
            forkLine(fork, branches[index], name, width - 2, style),
            ...workLines(fork, branches[index], width - 2, style),
          ];
      lines.push(...own.map((line) => (index === at ? style.cyan('▌') : ' ') + line));
      this.owners.push(...own.map(() => index));
    }
    return lines;
  }

  private heightOf(item: Item | undefined): number {
    return item?.hit
      ? HIT_HEIGHT
      : 1 + (item ? workLines(item.fork, '', 80, this.style).length : 0);
  }

  private follow(items: Item[], at: number, height: number): void {
    const firstWith = (last: number): number => {
      let first = last + 1;
      for (let used = 0; first > 0; first--) {
        if ((used += this.heightOf(items[first - 1])) > height) break;
      }
      return Math.min(first, at);
    };
    this.top = clamp(this.top, firstWith(at), firstWith(items.length - 1));
  }
}

/** In fewer cells than these, a topic would be little but its ellipsis. */
const LEAST_TOPIC = 8;

/** Every root is `main`, so its folder and its title are what tell it from the others. */
function forkLine(
  fork: ListedNode,
  branch: string | undefined,
  name: (text: string) => string,
  width: number,
  style: Style,
): string {
  const paint = style[COLOURS[fork.state]];
  // A deep fork keeps its name in view, at the cost of the outer branches.
  const most = Math.max(3, width - 24);
  const lead = branch && branch.length > most ? `…${branch.slice(1 - most)}` : (branch ?? '');
  const remarks = [!branch && oneLine(basename(fork.cwd)), agentRemark(fork.provider)].filter(
    Boolean,
  );
  const topic = fork.task ?? (fork.title !== fork.name && fork.title);
  const left = [
    style.dim(lead) + paint(MARKS[fork.state]),
    name(oneLine(fork.name)),
    ...(remarks.length > 0 ? [style.dim(remarks.join(' · '))] : []),
    ...(fork.current ? [style.cyan('← you')] : []),
  ].join(' ');
  const since = width >= 34 ? style.dim(age(fork.created_at).padStart(5)) : '';
  const right = paint(fork.closed ? 'closed' : fork.state) + since;
  const hasRoom = width - widthOf(`${left}  ${right}`) >= LEAST_TOPIC;
  return spread(topic && hasRoom ? `${left} ${style.dim(oneLine(topic))}` : left, right, width);
}

/** More lines, for a fork of whose work something is known. */
function workLines(fork: ListedNode, branch = '', width: number, style: Style): string[] {
  const rivals = fork.overlaps?.map(({ name }) => oneLine(name)).join(', ');
  const lead = branch
    .slice(-Math.max(3, width - 24))
    .replace('├─', '│ ')
    .replace('└─', '  ');
  return [workFacts(fork, style).join('  '), rivals && style.yellow(`! same files as ${rivals}`)]
    .filter(Boolean)
    .map((line) => spread(`${style.dim(lead)}  ${line}`, '', width));
}

function hitLines(
  hit: Hit,
  fork: ListedNode | undefined,
  name: (text: string) => string,
  width: number,
  style: Style,
): string[] {
  const mark = fork ? style[COLOURS[fork.state]](MARKS[fork.state]) : style.dim('▪');
  const facts = [
    width >= 44 && clip(projectName(hit), 14),
    width >= 60 && oneLine(hit.branch ?? '', 16),
    age(hit.updated_at),
  ];
  const snippet = highlighted(around(hit, width), style);
  const [first = '', second = ''] = carryColours(breakLine(snippet, width - 2));
  return [
    spread(
      `${mark} ${name(oneLine(hit.title))}`,
      style.dim(facts.filter(Boolean).join(' ')),
      width,
    ),
    // Bold ends where dim does, so the dimming starts again after each highlight.
    ...[first, second].map((line) => `  ${dimmed(line, style)}`),
  ];
}

const dimmed = (line: string, style: Style): string =>
  line.includes('\x1b')
    ? `\x1b[2m${line.replace(/\x1b\[(22|0)m/g, '$&\x1b[2m').replace(/\x1b\[1(;\d+)?m/g, '\x1b[22m$&')}\x1b[0m`
    : style.dim(line);

/** Drops enough of a snippet's start for its first highlight to fall on the first line. */
function around({ snippet, highlights }: Snippet, width: number): Snippet {
  const first = highlights[0]?.[0] ?? 0;
  const lead = width >> 1;
  if (first <= lead) return { snippet, highlights };
  const space = snippet.indexOf(' ', first - lead) + 1;
  const start = space > 0 && space <= first ? space : first;
  return {
    snippet: `…${snippet.slice(start)}`,
    highlights: highlights.map(([from, to]) => [from - start + 1, to - start + 1]),
  };
}
