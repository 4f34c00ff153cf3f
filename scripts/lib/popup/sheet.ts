import { harmless } from '../system/text.ts';
import { Input } from './toolkit.ts';

/** A key and what it does, for the help line. */
export type Hint = [key: string, does: string];

/** A message or a question at the foot of the popup. One that has `answer` gets every key. */
export interface Sheet {
  text: string;
  input?: Input;
  hints?(): Hint[];
  answer?(key: string): void;
}

export function lineInput(
  prompt: string,
  placeholder: string,
  paint: (text: string) => string,
): Input {
  return Object.assign(new Input({ prompt, placeholder, placeholderStyle: paint }), {
    focused: true,
  });
}

/** Pasted text becomes one harmless line. */
export function typeInto(input: Input, key: string): void {
  const pasted = /^\x1b\[200~(.*)\x1b\[201~$/s.exec(key)?.[1];
  const line = pasted && harmless(pasted.replace(/[\t\r\n]+/g, ' '));
  input.handleInput(pasted ? `\x1b[200~${line}\x1b[201~` : key);
}
