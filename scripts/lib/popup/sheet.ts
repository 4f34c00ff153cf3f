import type { Key } from './input.ts';
import type { LineInput } from './line-input.ts';

/** A key and what it does, for the help line. */
export type Hint = [key: string, does: string];

/** A message or a question at the foot of the popup. One that has `answer` gets every key. */
export interface Sheet {
  text: string;
  input?: LineInput;
  hints?(): Hint[];
  answer?(key: Key): void;
}
