import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { ForkmuxError } from '../../system/errors.ts';
import { replaceFile, unlessMissing } from '../../system/files.ts';
import { foldersAbove } from '../disk.ts';
import { shadowPath } from './shadow.ts';

/** A folder's files at one moment, in the shadow of the repository `common`. */
export interface Files {
  common: string;
  tree: string;
  /** Names their `Notes`. */
  notes: string;
}

/** Without notes, the first release saved them: the tree is in the user's repository, filtered. */
export type StoredFiles = Omit<Files, 'notes'> & { notes?: string };

/** What a git tree cannot say. A folder's path ends in a slash. */
export interface Notes {
  /** Gives the permissions of every file and folder that `modes` does not list. */
  umask: number;
  modes: Map<string, number>;
  /** What was there and is not in the tree, so that its absence means nothing. */
  unseen: Map<string, Reason>;
}

export type Reason =
  | 'ignored'
  | 'large'
  | 'unreadable'
  | 'repository'
  | 'submodule'
  /** An untracked link to a folder elsewhere. */
  | 'link'
  /** Kept off the disk by a sparse checkout. */
  | 'sparse';

export const LINK = 0o120000;
export const FILE = 0o100000;

const known = new Map<string, Notes>();

export function notesOf({ common, notes: name }: Pick<Files, 'common' | 'notes'>): Notes {
  if (known.has(name)) return known.get(name)!;
  const packed = unlessMissing(() => readFileSync(shadowPath(common, 'notes', name)));
  if (!packed) {
    throw new ForkmuxError(
      'files_gone',
      `The saved files of ${common} are no longer in ${shadowPath(common)}. Restore that folder from a backup.`,
    );
  }
  const { umask, modes, unseen } = JSON.parse(gunzipSync(packed).toString());
  if (known.size > 50) known.clear();
  return known.set(name, { umask, modes: new Map(modes), unseen: new Map(unseen) }).get(name)!;
}

export function saveNotes(common: string, { umask, modes, unseen }: Notes): string {
  const sorted = <T>(map: Map<string, T>): [string, T][] =>
    [...map].sort(([a], [b]) => (a < b ? -1 : 1));
  const text = JSON.stringify({ umask, modes: sorted(modes), unseen: sorted(unseen) });
  const name = createHash('sha256').update(text).digest('hex').slice(0, 24);
  const path = shadowPath(common, 'notes', name);
  if (!existsSync(path)) replaceFile(path, gzipSync(text));
  return name;
}

export const filesIn = ({ common, tree, notes }: Files): Files => ({ common, tree, notes });

export const isSame = (one: Files, other: Files): boolean =>
  one.tree === other.tree &&
  (one.notes === other.notes || modesThatDiffer(notesOf(one), notesOf(other)).length === 0);

export const modesThatDiffer = (one: Notes, other: Notes): string[] =>
  [...new Set([...one.modes.keys(), ...other.modes.keys()])].filter(
    (path) => !path.endsWith('/') && one.modes.get(path) !== other.modes.get(path),
  );

/** A file's whole mode, from the one in a tree, which tells only whether it is a link or runs. */
export function modeOf({ umask, modes }: Notes, path: string, inTree: number): number {
  if (inTree === LINK) return LINK;
  const runs = Boolean(inTree & 0o100);
  const bits = modes.get(path) ?? (runs ? 0o777 : 0o666) & ~umask;
  if (runs === Boolean(bits & 0o100)) return FILE | bits;
  return FILE | (runs ? bits | ((bits & 0o444) >> 2) | 0o100 : bits & 0o666);
}

/** Notes a file's or folder's mode. Undefined is for one that is gone. */
export function setMode({ umask, modes }: Notes, path: string, mode: number | undefined): void {
  const isLink = ((mode ?? 0) & 0o170000) === LINK;
  if (mode === undefined || isLink || (mode & 0o777) === ((mode & 0o100 ? 0o777 : 0o666) & ~umask))
    modes.delete(path);
  else modes.set(path, mode & 0o777);
}

/** Why a path was not looked at, if it was not. */
export function reasonUnseen({ unseen }: Notes, path: string): Reason | undefined {
  if (unseen.size === 0) return undefined;
  return (
    unseen.get(path) ??
    foldersAbove(path)
      .map((folder) => unseen.get(`${folder}/`))
      .find(Boolean)
  );
}

export const unseenFor = (files: Files, ...reasons: Reason[]): string[] =>
  [...notesOf(files).unseen].flatMap(([path, reason]) => (reasons.includes(reason) ? [path] : []));

/** What the user would expect to be there, and is not. */
export const leftOutOf = (files: Files): string[] =>
  unseenFor(files, 'large', 'unreadable', 'repository');
