import type { Index } from './database.ts';

/** Only labels and dialogue get vectors. */
export const KINDS = { label: 0, dialogue: 1, action: 2, output: 3 } as const;
export type Kind = (typeof KINDS)[keyof typeof KINDS];

/**
 * A chunk's id is `family * FAMILY_SPAN + serial * 4 + kind`. So a word's list of chunks is enough
 * to score whole conversations, with no row looked up. A family is the conversations that share
 * text, as forks do.
 */
export const FAMILY_SPAN = 2 ** 24;

export const kindOf = (chunk: number): Kind => (chunk % 4) as Kind;

export const hasVectors = (kind: Kind): boolean => kind <= KINDS.dialogue;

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
