import { chmodSync, existsSync, lstatSync, renameSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { isFolder, readText, saveFile } from './files.ts';
import { withLock } from './lock.ts';

/** A comment line of this form makes a file ours to rewrite and remove. */
const MARK = /^(<!--|#|\.\\") forkmux: /m;

interface Placing {
  /** Matches the file of a tool that forkmux replaces. It is set aside until `uninstall`. */
  replaces?: RegExp;
  /** What to tell the user when a file of theirs is in the way. */
  ifKept?: string;
}

/** Plans a whole file of ours, whose `text` has the mark. A file of the user's is kept. */
export function placeFile(
  path: string,
  text: string,
  { replaces, ifKept }: Placing = {},
): Change[] {
  const write = (): void => {
    saveFile(path, text);
    if (text.startsWith('#!')) chmodSync(path, 0o700);
  };
  const present = contentOf(path);
  if (present === undefined) return [{ action: 'add', path, apply: write }];
  if (present === text && (!text.startsWith('#!') || isRunnable(path))) return [];
  if (MARK.test(present)) return [{ action: 'update', path, apply: write }];

  const aside = asideOf(path);
  if (!replaces?.test(present) || contentOf(aside) !== undefined) {
    return [{ action: 'keep', path, detail: ['yours', ifKept].filter(Boolean).join('; ') }];
  }
  const apply = (): void => {
    renameSync(path, aside);
    write();
  };
  return [{ action: 'replace', path, detail: `the old one is now ${basename(aside)}`, apply }];
}

/** Plans to remove a file if it is ours, and to put back what it replaced. */
export function removeFile(path: string): Change[] {
  const present = contentOf(path);
  if (present !== undefined && !MARK.test(present)) return [];
  const aside = asideOf(path);
  if (contentOf(aside) !== undefined) {
    return [{ action: 'restore', path, apply: () => renameSync(aside, path) }];
  }
  return present === undefined ? [] : [{ action: 'remove', path, apply: () => rmSync(path) }];
}

export const isOurs = (path: string): boolean => MARK.test(contentOf(path) ?? '');

/** Plans a change inside a file of the user's. It is worked out again under the file's lock. */
export function editFile(path: string, detail: string, edit: (text: string) => string): Change[] {
  const planned = readText(path) ?? '';
  if (edit(planned) === planned) return [];
  const apply = (): Promise<void> =>
    withLock(path, (lock) => {
      const text = edit(readText(path) ?? '');
      lock.assertHeld();
      saveFile(path, text);
    });
  return [
    { action: existsSync(path) ? 'update' : 'add', path, detail, apply, addition: () => edit('') },
  ];
}

const asideOf = (path: string): string => `${path}.before-forkmux`;

const isRunnable = (path: string): boolean => Boolean(lstatSync(path).mode & 0o100);

/** A folder or a dangling link is something of the user's, so it counts as an empty file. */
function contentOf(path: string): string | undefined {
  if (!lstatSync(path, { throwIfNoEntry: false })) return undefined;
  return isFolder(path) ? '' : (readText(path) ?? '');
}

export interface Change {
  /** `keep` tells of a file of the user's that stands where ours would, or is read-only. */
  action: 'add' | 'update' | 'remove' | 'replace' | 'restore' | 'keep';
  path: string;
  detail?: string;
  /** What the user can do in our place, where we cannot write. */
  cure?: string;
  apply?(): void | Promise<void>;
  /** For an edit inside a file of the user's: the text that is ours. */
  addition?(): string;
}
