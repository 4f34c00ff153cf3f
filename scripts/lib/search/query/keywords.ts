import { KIND_SPAN, kindOf } from '../store/chunk-ids.ts';
import type { Index } from '../store/database.ts';
import { byFamily, chunksWith, fillIn, type FoundTerm, lookUpAll } from './postings.ts';
import type { Scope } from './scope.ts';
import type { Term } from './terms.ts';

const K1 = 1.2;
const B = 0.75;
/**
 * By kind, the document that a chunk counts for when a conversation is taken as a whole: what the
 * user asked, what the agent said on the way, what it concluded, and what it did. A word that is in
 * all four is what the conversation is about. What a tool printed may be about anything, and is in
 * none of them.
 */
const DOCUMENT = [0, 0, 1, 2, 3, 4, 4];
const DOCUMENTS = 4;
/** By kind, what a match in one chunk is worth. People paste an error as it was printed. */
const TRUST = [1, 1, 1, 1, 0.85, 0.7, 1];
/** Chunks are scored in this many families beyond the hits asked for, and so many in each. */
const SPARE_FAMILIES = 15;
const SCORED_PER_FAMILY = 12;
/** FTS5 walks every match of each term that it scores. Past this many, a term just counts once. */
const MOST_WALKED = 10_000;

/** How a conversation matches when it is taken as one document. Each is from 0 to 1. */
export interface WholeMatch {
  /** BM25, as a share of the most that the query could score. */
  bm25: number;
  /** The share of the query, by rarity, that is anywhere in it. */
  coverage: number;
  /** 1 where the whole query stands in it word for word. */
  exact: number;
}

export interface Keywords {
  /** FTS5's BM25 of the best chunks, where 1 is each term once. */
  chunks: Map<number, number>;
  /** Whether the whole query stands in a chunk word for word. */
  isExact(chunk: number): boolean;
  /** The terms that are in the index, each with its weight. */
  terms: (Term & { rarity: number })[];
  /** How a family matches, or the part of it that is in `only`. */
  whole(family: number, only?: Pick<Set<number>, 'has' | 'size'>): WholeMatch;
}

type Weighed = FoundTerm & { rarity: number; weight: number; covers: number };

/** The families in `also` get a close look even if their words alone would not earn it. */
export function matchKeywords(
  index: Index,
  terms: Term[],
  scope: Scope,
  limit = 5,
  also: number[] = [],
): Keywords {
  const found = lookUpAll(index, terms, scope)
    .map((term) => weighed(term, scope))
    .filter(({ count, share }) => count + share > 0)
    // What only the quoted conversation says tells nothing of which others are like it.
    .filter(({ ids }) => !(ids.size === 1 && ids.has(scope.quoted ?? 0)));
  const total = (key: 'rarity' | 'weight' | 'covers'): number =>
    found.filter(isWord).reduce((sum, term) => sum + term[key], 0);
  const most = { rarity: total('rarity'), weight: total('weight'), covers: total('covers') };

  const present = found.filter(({ count }) => count > 0).sort((a, b) => a.count - b.count);
  const families = [
    ...new Set([...shortlist(index, present, scope).slice(0, limit + SPARE_FAMILIES), ...also]),
  ];
  for (const term of present) fillIn(index, term, families, scope);
  const scores = bm25(index, present, families);
  const exact = present.find(({ isWhole }) => isWhole)?.ids;

  return {
    chunks: new Map(scores.map(([id, score]) => [id, (score * TRUST[kindOf(id)]!) / most.rarity])),
    isExact: (chunk) => exact?.get(scope.familyOf(chunk))?.includes(chunk) ?? false,
    terms: present,
    whole(family, only) {
      const length = ((only?.size ?? scope.sizes.get(family)!) * scope.families) / scope.chunks;
      const match = { bm25: 0, coverage: 0, exact: 0 };
      for (const term of present) {
        fillIn(index, term, [family], scope);
        const ids = term.ids.get(family) ?? [];
        const held = only ? ids.filter((id) => only.has(id)) : ids;
        if (held.length === 0) continue;
        if (term.isWhole) match.exact = 1;
        if (!isWord(term)) continue;
        match.bm25 += (term.weight * frequency(held, length)) / most.weight;
        match.coverage += term.covers / most.covers;
      }
      return match;
    },
  };
}

/** The query as a phrase is no further word of it, or one quotation would outweigh all else. */
const isWord = ({ share }: Term): boolean => share > 0;

// A loop here would have V8 optimise it, and the process would wait for that at exit.
function frequency(ids: number[], length: number): number {
  const counts = new Int32Array(DOCUMENTS + 1);
  ids.forEach((id) => counts[DOCUMENT[id % KIND_SPAN]!]!++);
  return (
    counts.subarray(0, DOCUMENTS).reduce((sum, count) => sum + saturated(count, length), 0) /
    DOCUMENTS
  );
}

function weighed(term: FoundTerm, { chunks, families }: Scope): Weighed {
  const rarity = idf(term.count, chunks);
  const covers = term.share * (term.count > 0 ? rarity : absence(chunks));
  return { ...term, rarity, weight: idf(term.families, families), covers };
}

const idf = (having: number, all: number): number =>
  Math.log(1 + (Math.max(all - having, 0) + 0.5) / (having + 0.5));

/** The weight of a word that is nowhere. That says little while the index is small. */
const absence = (chunks: number): number =>
  idf(1, chunks) * Math.min(1, Math.log10(chunks + 1) / 4);

/** From 0 to 1. `length` is 1 for a conversation of the usual size. */
const saturated = (count: number, length: number): number =>
  count / (count + K1 * (1 - B + B * length));

/**
 * The families worth a close look, best first: those with the rare terms, and those that have the
 * common ones together in a chunk. Each term counts for being there, and again for being frequent.
 */
function shortlist(index: Index, present: Weighed[], scope: Scope): number[] {
  const worth = new Map<number, number>();
  function add({ ids, rarity }: Pick<Weighed, 'ids' | 'rarity'>): void {
    ids.forEach(({ length: count }, family) => {
      const size = scope.sizes.get(family);
      if (!size) return;
      const often = saturated(count, (size * scope.families) / scope.chunks);
      worth.set(family, (worth.get(family) ?? 0) + rarity * (1 + often));
    });
  }
  function addTogether(terms: Weighed[]): void {
    const match = terms.map(({ match }) => `(${match})`).join(' AND ');
    const rarity = terms.reduce((sum, term) => sum + term.rarity, 0);
    add({ ids: byFamily(chunksWith(index, match), scope), rarity });
  }

  present.forEach(add);
  const common = present.filter(({ isCommon }) => isCommon).slice(0, 3);
  if (common.length > 1) addTogether(common);
  for (const term of common) if (worth.size < SPARE_FAMILIES) addTogether([term]);
  return [...worth.keys()].sort((a, b) => worth.get(b)! - worth.get(a)!);
}

/** Scores the chunks that have most of the query in each of these families. */
function bm25(index: Index, terms: Weighed[], families: number[]): [number, number][] {
  const best = families.map((family) => bestChunks(terms, family));
  const present = terms.filter(isWord);
  const ids = best.flat();
  if (ids.length === 0 || present.length === 0) return [];
  let walked = 0;
  const scored = present.filter(({ count }, at) => (walked += count) < MOST_WALKED || at === 0);
  const scores = new Map(ids.map((id) => [id, 0]));
  // The `+` keeps SQLite from running the whole match once for each id.
  const exact = index.json<[number, number][]>(
    `WITH scored AS MATERIALIZED (SELECT rowid AS id, -bm25(words) AS score FROM words
       WHERE words MATCH ? AND +rowid IN (SELECT value FROM json_each(?)))
     SELECT json_group_array(json_array(id, score)) FROM scored`,
    ...[scored.map(({ match }) => match).join(' OR '), JSON.stringify(ids)],
  );
  for (const [id, score] of exact) scores.set(id, score);
  for (const { ids, rarity } of present.slice(scored.length)) {
    for (const [at, family] of families.entries()) {
      for (const id of best[at]!)
        if (ids.get(family)?.includes(id)) scores.set(id, scores.get(id)! + rarity);
    }
  }
  return [...scores];
}

function bestChunks(present: Weighed[], family: number): number[] {
  const held = new Map<number, number>();
  for (const { ids, rarity } of present)
    ids
      .get(family)
      ?.forEach((id) => held.set(id, (held.get(id) ?? 0) + rarity * TRUST[kindOf(id)]!));
  const least = new Float64Array(held.values()).sort().at(-SCORED_PER_FAMILY) ?? 0;
  return [...held.keys()]
    .filter((id) => held.get(id)! >= least)
    .sort((a, b) => held.get(b)! - held.get(a)!)
    .slice(0, SCORED_PER_FAMILY);
}
