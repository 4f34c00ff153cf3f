import { FAMILY_SPAN } from '../store/chunk-ids.ts';
import type { Index } from '../store/database.ts';
import type { Scope } from './scope.ts';
import type { Term } from './terms.ts';

/** A term in more chunks than this is common: it is looked up only in the families that ask. */
const RARE = 2000;

/** The chunks that have a rare term. Of a common one, the number of families among its first chunks. */
const FIRST = `WITH first AS MATERIALIZED (SELECT rowid AS id FROM words WHERE words MATCH ? LIMIT ${RARE})
  SELECT iif((SELECT count(*) FROM first) < ${RARE}, (SELECT json_group_array(id) FROM first),
    (SELECT count(DISTINCT id / ${FAMILY_SPAN}) FROM first))`;

export type ByFamily = Map<number, number[]>;

/** Where a term is in the index. */
export interface FoundTerm extends Term {
  /** The number of chunks that have it. */
  count: number;
  /** The number of families that have it. For a common term, an estimate. */
  families: number;
  isCommon: boolean;
  /** The chunks that have it. For a common term, only in the families that were filled in. */
  ids: ByFamily;
}

/** What was found for the last query. While the user types, only its last word differs. */
const last = new WeakMap<Index, { revision: string; found: Map<string, FoundTerm> }>();

export function lookUpAll(index: Index, terms: Term[], scope: Scope): FoundTerm[] {
  const revision = index.revision();
  const before = last.get(index);
  const found = terms.map((term) => {
    const known = before?.revision === revision ? before.found.get(term.match) : undefined;
    if (!known) return lookUp(index, term, scope);
    const { count, families, isCommon, ids } = known;
    // What was filled in for another query would count as this one's own.
    return { ...term, count, families, isCommon, ids: isCommon ? new Map() : ids };
  });
  last.set(index, { revision, found: new Map(found.map((term) => [term.match, term])) });
  return found;
}

function lookUp(index: Index, term: Term, scope: Scope): FoundTerm {
  // FTS5 gathers all of a prefix's matches each time it is asked, so a prefix is asked once.
  const first = term.isPrefix
    ? chunksWith(index, term.match)
    : index.json<number[] | number>(FIRST, term.match);
  if (Array.isArray(first)) {
    const ids = byFamily(first, scope);
    return { ...term, count: first.length, families: ids.size, isCommon: false, ids };
  }
  const count = index.value<number>('SELECT count(*) FROM words WHERE words MATCH ?', term.match)!;
  const families = Math.min((first * count) / RARE, scope.families);
  return { ...term, count, families, isCommon: true, ids: new Map() };
}

/** Looks up a common term in these families. Each is a range of ids, which FTS5 skips to. */
export function fillIn(index: Index, term: FoundTerm, families: number[], scope: Scope): void {
  const wanted = term.isCommon ? families.filter((family) => !term.ids.has(family)) : [];
  if (wanted.length === 0) return;
  const found = index.json<number[]>(
    `WITH wanted AS (SELECT value AS family FROM json_each(?))
     SELECT json_group_array(words.rowid)
     FROM (SELECT family FROM wanted UNION ALL SELECT family FROM merged WHERE now IN wanted)
     CROSS JOIN words WHERE words MATCH ?
       AND words.rowid BETWEEN family * ${FAMILY_SPAN} AND (family + 1) * ${FAMILY_SPAN} - 1`,
    ...[JSON.stringify(wanted), term.match],
  );
  const ids = byFamily(Array.from(new Float64Array(found).sort()), scope);
  for (const family of wanted) term.ids.set(family, ids.get(family) ?? []);
}

export function chunksWith(index: Index, match: string): number[] {
  return index.json('SELECT json_group_array(rowid) FROM words WHERE words MATCH ?', match);
}

/** Ids come in order, so a family's are taken as one slice. */
export function byFamily(ids: number[], { familyOf }: Scope): ByFamily {
  const families: ByFamily = new Map();
  for (let start = 0, end = 0; start < ids.length; start = end) {
    const first = Math.floor(ids[start]! / FAMILY_SPAN) * FAMILY_SPAN;
    end = firstFrom(ids, first + FAMILY_SPAN, start);
    const family = familyOf(first);
    const own = ids.slice(start, end);
    families.set(family, families.get(family)?.concat(own) ?? own);
  }
  return families;
}

/** The place of the first id that is `least` or more, by bisection. */
function firstFrom(ids: number[], least: number, low: number): number {
  for (let high = ids.length; low < high;) {
    const middle = (low + high) >> 1;
    if (ids[middle]! < least) low = middle + 1;
    else high = middle;
  }
  return low;
}
