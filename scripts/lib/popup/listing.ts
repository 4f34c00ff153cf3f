import type { Caller } from '../conversation/caller.ts';
import { type ListedNode, listOpen } from '../navigate/list-open.ts';
import type { Hit } from '../search/query/rank.ts';
import type { Searcher } from '../search/searcher.ts';
import { messageOf } from '../system/errors.ts';
import { clamp } from './cells.ts';

/** How long the typing must pause before the whole list is fetched, with meaning. */
const PAUSE_MS = 200;
const MOST_HITS = 50;
const MOST_NAMED = 5;
/** A last word of one or two letters is most likely unfinished, so it counts only at a pause. */
const BARELY_BEGUN = /(?<=\S) +[a-z]{1,2}$/i;

/** A fork, a hit, or a hit that is also in the tree. */
export type Item = { id: string } & (
  { fork: ListedNode; hit?: undefined } | { fork?: ListedNode; hit: Hit }
);

/** What the list holds, and which item is selected: the trees, or what the query finds. */
export class Listing {
  forks: ListedNode[] = [];
  withClosed = false;
  query = '';
  /** What the user should know of the index. */
  notes: string[] = [];
  indexing = true;
  /** How many hits fit on the screen. A key press fetches no more than those. */
  room = 10;

  private hits: Hit[] | undefined = [];
  private chosen?: { id: string; at: number };
  private searcher?: Searcher;
  private pause?: NodeJS.Timeout;
  private looks = 0;

  constructor(
    private readonly caller: Caller,
    private readonly changed: () => void,
  ) {}

  get isSearching(): boolean {
    return this.query.trim() !== '';
  }

  get items(): Item[] {
    const forks = this.forks.map((fork) => ({ id: fork.id, fork }));
    if (!this.isSearching) return forks;
    // Searched for here, so that keys which arrive together cost one search.
    this.hits ??= this.keywords(this.room);
    const typed = this.query.trim().normalize().toLowerCase();
    const named = forks
      .filter(({ fork }) => fork.parent && fork.name.toLowerCase().startsWith(typed))
      .sort((a, b) => a.fork.name.length - b.fork.name.length)
      .slice(0, MOST_NAMED);
    const found = this.hits
      .filter((hit) => !named.some(({ id }) => id === hit.id))
      .map((hit) => ({ id: hit.id, hit, fork: this.forks.find(({ id }) => id === hit.id) }));
    return [...named, ...found];
  }

  /** The selection keeps to its conversation while the list changes around it. */
  get at(): number {
    const { items, chosen } = this;
    const at = items.findIndex(({ id }) => id === chosen?.id);
    return at >= 0 ? at : clamp(chosen?.at ?? 0, 0, items.length - 1);
  }

  get selected(): Item | undefined {
    return this.items[this.at];
  }

  move(by: number): void {
    const { items } = this;
    const at = clamp(this.at + by, 0, items.length - 1);
    this.chosen = items[at] && { id: items[at].id, at };
  }

  /** By default, the caller's own conversation. */
  select(id = (this.forks.find(({ current }) => current) ?? this.forks[0])?.id): void {
    this.chosen = id === undefined ? undefined : { id, at: 0 };
  }

  async look(): Promise<void> {
    const turn = ++this.looks;
    const forks = await listOpen(this.caller, this.withClosed);
    if (turn !== this.looks) return;
    this.forks = forks;
    this.changed();
  }

  search(query: string): void {
    if (query === this.query) return;
    this.query = query;
    this.hits = this.chosen = undefined;
    if (!this.isSearching) this.select();
    this.searchAtPause();
  }

  /** Opens the index, and starts the process that catches it up and holds the model. */
  async openSearch(): Promise<void> {
    try {
      this.searcher = (await import('../search/searcher.ts')).openSearcher();
      // The first query prepares statements and compiles code, which no key should wait for.
      this.searcher.keywords('first query', { limit: 1, cwd: this.caller.cwd });
      this.searchAgain();
      this.notes = await this.searcher.ready;
    } catch (error) {
      this.notes = [messageOf(error)];
    }
    this.indexing = false;
    this.searchAgain();
  }

  close(): void {
    clearTimeout(this.pause);
    this.searcher?.close();
    this.searcher = undefined;
  }

  private searchAgain(): void {
    if (this.isSearching) this.hits = this.keywords(MOST_HITS);
    this.changed();
    this.searchAtPause();
  }

  private searchAtPause(): void {
    clearTimeout(this.pause);
    if (this.isSearching && this.searcher)
      this.pause = setTimeout(() => void this.searchInFull(), PAUSE_MS);
  }

  private async searchInFull(): Promise<void> {
    const { query, searcher } = this;
    if (!searcher) return;
    // The helper answers in order, and indexing comes first.
    if (this.indexing) {
      this.hits = this.keywords(MOST_HITS);
      return this.changed();
    }
    const { hits, notes } = await searcher
      .fused(query, { limit: MOST_HITS, cwd: this.caller.cwd })
      .catch((error: unknown) => ({ hits: this.hits, notes: [messageOf(error)] }));
    if (query !== this.query) return;
    if (hits?.length || !BARELY_BEGUN.test(query)) this.hits = hits;
    if (notes.length > 0) this.notes = notes;
    this.changed();
  }

  private keywords(limit: number): Hit[] {
    try {
      return (
        this.searcher?.keywords(this.query.replace(BARELY_BEGUN, ' '), {
          limit,
          cwd: this.caller.cwd,
        }) ?? []
      );
    } catch (error) {
      this.notes = [messageOf(error)];
      return [];
    }
  }
}
