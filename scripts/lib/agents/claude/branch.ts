import type { ChainRow } from './rows.ts';

/**
 * The rows of the branch that a conversation is on, each after its parent. Parallel tool calls
 * branch the chain too, so a row stays with the typed input above it, and only inputs are rewound.
 */
export function currentBranch(
  rows: Map<string, ChainRow>,
  leafUuid: string | undefined,
): ChainRow[] {
  const inputAbove = new Map<ChainRow, ChainRow | undefined>();
  const parentOf = (row: ChainRow): ChainRow | undefined =>
    row.parent ? rows.get(row.parent) : undefined;
  const ordered: ChainRow[] = [];
  for (const last of rows.values()) {
    const waiting: ChainRow[] = [];
    for (let row: ChainRow | undefined = last; row && !inputAbove.has(row); row = parentOf(row)) {
      inputAbove.set(row, undefined);
      waiting.push(row);
    }
    for (const row of waiting.reverse()) {
      const parent = parentOf(row);
      inputAbove.set(row, parent?.typed ? parent : parent && inputAbove.get(parent));
      ordered.push(row);
    }
  }

  const inputOf = (row: ChainRow): ChainRow | undefined => (row.typed ? row : inputAbove.get(row));
  const leaf = (leafUuid && rows.get(leafUuid)) || ordered.at(-1);
  const live = new Set<ChainRow | undefined>([undefined]);
  for (
    let input = leaf && inputOf(leaf);
    input && !live.has(input);
    input = inputAbove.get(input)
  ) {
    live.add(input);
  }
  return ordered.filter((row) => live.has(inputOf(row)));
}
