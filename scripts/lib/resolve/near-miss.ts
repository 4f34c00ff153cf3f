import { readSnapshots } from '../git/snapshots.ts';
import { codeOf, ForkmuxError } from '../system/errors.ts';

/** For the failure of a command that takes a fork: says what to type if it was given a snapshot. */
export function explainSnapshot(error: unknown, word: string | undefined): never {
  const snapshot =
    codeOf(error) === 'unknown_id' &&
    readSnapshots().find(({ id, name }) => name === word?.normalize() || id === word);
  if (!snapshot) throw error;
  throw new ForkmuxError(
    'unknown_id',
    `"${word}" is a snapshot, not a fork. forkmux rewind ${word} puts its files back, forkmux diff --at ${word} shows what has changed since, and forkmux branch-from-snapshot ${word} forks from it.`,
  );
}
