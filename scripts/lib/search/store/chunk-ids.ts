import type { Index } from './database.ts';

/** `closing` is the reply that ends a turn. Only the kinds up to it get vectors. */
export const KINDS = {
  label: 0,
  prompt: 1,
  reply: 2,
  closing: 3,
  action: 4,
  output: 5,
  failure: 6,
} as const;
export type Kind = (typeof KINDS)[keyof typeof KINDS];

/**
 * A chunk's id is `family * FAMILY_SPAN + serial * KIND_SPAN + kind`. So a word's list of chunks is enough
 * to score whole conversations, with no row looked up. A family is the conversations that share
 * text, as forks do.
 */
export const FAMILY_SPAN = 2 ** 25;
export const KIND_SPAN = 8;

export const kindOf = (chunk: number): Kind => (chunk % KIND_SPAN) as Kind;

export const hasVectors = (kind: Kind): boolean => kind <= KINDS.closing;

/** The same test in SQL, for a column of chunk ids. */
export const withVectors = (column: string): string =>
  `${column} % ${KIND_SPAN} <= ${KINDS.closing}`;

/** Gives the family of a chunk, which may have joined another since the chunk got its id. */
export function familyFinder(index: Index): (chunk: number) => number {
  const merged = new Map(
    index.json<[number, number][]>('SELECT json_group_array(json_array(family, now)) FROM merged'),
  );
  return (chunk) => {
    const first = Math.floor(chunk / FAMILY_SPAN);
    return merged.get(first) ?? first;
  };
}
