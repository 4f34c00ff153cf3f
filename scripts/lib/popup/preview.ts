import type { Turn } from '../conversation/model.ts';
import { readLiveTree } from '../live/live-tree.ts';
import type { Source } from '../live/source.ts';
import { findSource, transcriptIn } from '../resolve/resolve.ts';
import { messageOf } from '../system/errors.ts';
import { sizeOf } from '../system/files.ts';
import { harmless } from '../system/text.ts';
import { colouredScreenOf } from '../tmux/panes.ts';
import type { Style } from '../ui/style.ts';
import { clamp, type Page, printable, wrap } from './cells.ts';
import { differencePage, turnChangeLines } from './difference.ts';
import type { Item } from './listing.ts';
import { screenPage } from './screen.ts';
import { turnsPage } from './turns.ts';

export type View = 'screen' | 'turns' | 'diff';

/** How long keys must rest before anything is read, so that reading never holds one up. */
const TYPING_MS = 180;
const MOVING_MS = 15;

type Layout = (width: number, height: number) => Page;

/** The right side: one view of the selected item, loaded in the background. */
export class Preview {
  /** The view that the user last chose. It holds for every item that has it. */
  wanted?: View;

  private item?: Item;
  private query = '';
  private subject = '';
  private stamp?: string;
  private turns: Turn[] = [];
  private picked?: number;
  private turnDiff?: { subject: string; lines: string[] };
  private layout?: Layout;
  private page?: Page & { size: string };
  private scrolled?: number;
  private top = 0;
  private rest?: NodeJS.Timeout;

  constructor(
    private readonly style: Style,
    private readonly changed: () => void,
  ) {}

  get views(): View[] {
    const { fork, hit } = this.item ?? {};
    const screen: View[] = fork?.pane_id && fork.state !== 'stopped' ? ['screen'] : [];
    const diff: View[] = fork?.parent ? ['diff'] : [];
    return hit ? ['turns', ...screen, ...diff] : [...screen, 'turns', ...diff];
  }

  get view(): View {
    return this.views.find((view) => view === this.wanted) ?? this.views[0]!;
  }

  /** The turn on show. It follows the end of a conversation until the user picks one. */
  get turn(): number | undefined {
    if (this.turns.length === 0) return undefined;
    return clamp(this.picked ?? this.item?.hit?.turn ?? Infinity, 1, this.turns.length);
  }

  /** Cheap while the item and view stay the same. */
  show(item: Item | undefined, query: string): void {
    const isOtherMatch = item?.hit?.snippet !== this.item?.hit?.snippet;
    const isTyping = query !== this.query && item?.hit;
    if (item?.id !== this.item?.id) this.picked = undefined;
    Object.assign(this, { item, query });
    const subject = item ? `${item.id} ${this.view}` : '';
    if (subject !== this.subject) {
      this.subject = subject;
      this.turns = [];
      this.stamp = this.layout = this.page = this.scrolled = undefined;
    } else if (!isOtherMatch && !(isTyping && this.rest)) return;

    clearTimeout(this.rest);
    this.rest = setTimeout(
      () => {
        this.rest = this.stamp = undefined;
        void this.load();
      },
      isTyping ? TYPING_MS : MOVING_MS,
    );
  }

  /** Reads it again, if it may have changed. */
  async load(): Promise<void> {
    const { item, subject } = this;
    if (!item || this.rest) return;
    const loaded = await this.read(item).catch((error: unknown) => ({
      stamp: '',
      layout: this.saying(messageOf(error)),
    }));
    if (!loaded || subject !== this.subject) return;
    Object.assign(this, loaded, { page: undefined });
    this.changed();
  }

  stepTurn(by: number): void {
    if (this.view !== 'turns') this.wanted = 'turns';
    else if (this.turn) this.picked = clamp(this.turn + by, 1, this.turns.length);
    this.page = this.scrolled = undefined;
  }

  stepView(by: number): void {
    const { views, view } = this;
    this.wanted = views.at((views.indexOf(view) + by) % views.length);
  }

  scroll(lines: number): void {
    this.scrolled = this.top += lines;
  }

  draw(width: number, height: number): Omit<Page, 'top'> {
    const size = `${width} ${height}`;
    if (this.page?.size !== size)
      this.page = this.layout && { ...this.layout(width, height), size };
    if (!this.page) return { lines: [] };
    const { lines, top, caption } = this.page;
    const last = Math.max(0, lines.length - height);
    this.top = clamp(this.scrolled ?? top, 0, last);
    // Scrolled back to the end, a live screen is followed again.
    if (top === Infinity && this.top === last) this.scrolled = undefined;
    return { lines: lines.slice(this.top, this.top + height), caption };
  }

  close(): void {
    clearTimeout(this.rest);
    this.item = undefined;
  }

  private async read({
    id,
    fork,
  }: Item): Promise<{ stamp: string; layout: Layout; turns?: Turn[] } | undefined> {
    const { view, style } = this;
    const source = fork?.source();
    if (view === 'screen') {
      const screen = source?.pane ? await colouredScreenOf(source.pane) : '';
      if (screen === this.stamp) return undefined;
      const shown = style.colour ? screen : harmless(screen);
      return { stamp: screen, layout: (width) => screenPage(shown, width) };
    }

    const stamp = `${fork?.state} ${source?.transcript ? sizeOf(source.transcript.path) : 0}`;
    if (stamp === this.stamp) return undefined;
    if (view === 'diff') {
      const { diff } = await import('../merge/diff.ts');
      const page = differencePage(await diff({ name: id, patch: true }, { cwd: fork!.cwd }), style);
      return { stamp, layout: () => page };
    }
    const turns = !fork && this.turns.length > 0 ? this.turns : await turnsOf(id, source);
    if (turns.length === 0)
      return { stamp, turns, layout: this.saying('Nothing has been said yet.') };
    const layout: Layout = (width, height) => {
      const { hit } = this.item ?? {};
      return turnsPage(
        turns,
        this.turn!,
        hit?.turn === this.turn ? hit : undefined,
        { width, height },
        style,
        this.changesIn(id, turns, stamp),
      );
    };
    return { stamp, turns, layout };
  }

  /** The diff of the turn on show. It is read once the keys rest, and drawn when it is there. */
  private changesIn(id: string, turns: Turn[], stamp: string): string[] {
    const subject = `${id} ${this.turn} ${stamp}`;
    if (this.turnDiff?.subject === subject) return this.turnDiff.lines;
    const diff = (this.turnDiff = { subject, lines: [] as string[] });
    setTimeout(async () => {
      if (this.turnDiff !== diff || !this.item) return;
      diff.lines = await turnChangeLines({ id, turns }, this.turn!, this.style).catch(() => []);
      if (this.turnDiff !== diff || diff.lines.length === 0) return;
      this.page = undefined;
      this.changed();
    }, MOVING_MS).unref();
    return diff.lines;
  }

  private saying(text: string): Layout {
    return (width) => ({ lines: wrap(printable(text), width).map(this.style.dim), top: 0 });
  }
}

async function turnsOf(id: string, source: Source | undefined): Promise<Turn[]> {
  if (source?.live && !source.transcript) return [];
  const transcript =
    source?.transcript ?? transcriptIn(await findSource(await readLiveTree(), id, { cwd: '/' }));
  const { readConversation } = await import('../agents/read.ts');
  return (await readConversation(transcript, { withoutResults: true })).turns;
}
