import { UsageError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';

export const ROOT_NAME = 'main';

/** The name as it is stored: composed, so that it matches however a keyboard spells an accent. */
export function checkName(typed: string, what = 'fork'): string {
  const name = typed.normalize();
  // The first test is only quicker: Unicode classes take milliseconds to compile.
  if (
    /^[a-z\d][\w.-]{0,63}$/i.test(name) ||
    new RegExp('^[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}._-]{0,63}$', 'u').test(name)
  )
    return name;
  throw new UsageError(
    `"${oneLine(typed)}" cannot name a ${what}. Use 1 to 64 letters, digits, ".", "_" and "-", starting with a letter or digit.`,
    'bad_name',
  );
}

/** A valid name from any text, such as a title. */
export function nameFrom(text: string): string | undefined {
  const words = text.normalize().match(new RegExp('[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}._]*', 'gu'));
  return words ? [...words.slice(0, 4).join('-')].slice(0, 40).join('') : undefined;
}

/** `base` if it is free, else the first free one of `base-2`, `base-3`… */
export function freeName(base: string, isTaken: (name: string) => boolean): string {
  const stem = base.replace(/-1$/, '');
  let name = base;
  for (let number = 2; name === ROOT_NAME || isTaken(name); number++) name = `${stem}-${number}`;
  return name;
}

/** What to type for a conversation, wherever one is. Every unnamed root is main. */
export const refOf = ({ id, name }: { id: string; name: string }): string =>
  name === ROOT_NAME ? id : name;
