import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { join } from 'node:path';
import { filesUnder, makeFolder, unlessMissing } from '../../system/files.ts';
import { isLinkedFolder, statOf } from '../disk.ts';

/** Past this, an ignored file or folder is taken for dependencies or build output. */
const MOST_BYTES = 10_000_000;
const MOST_NAMED = 10;

/** An ignored file or folder that has appeared or changed in a worktree. */
export interface Ignored {
  path: string;
  /** The files that have, or the folder where they are many. */
  named: string[];
  /** Too large to put aside when the worktree is given up. */
  large: boolean;
}

/** Those of a worktree's ignored entries that hold something new since then, which `origin` lacks. */
export function ignoredSince(
  root: string,
  entries: string[],
  time: number,
  origin: string,
): Ignored[] {
  const isNew = (file: string): boolean =>
    Math.floor(statOf(root, file)?.ctimeMs ?? 0) >= time &&
    !isLinkedFolder(root, file) &&
    !isSameIn(root, origin, file);
  return entries.flatMap((entry) => {
    const path = entry.replace(/\/$/, '');
    const changed: string[] = [];
    let bytes = 0;
    for (const file of filesUnder(root, path)) {
      bytes += statOf(root, file)?.size ?? 0;
      if (changed.length <= MOST_NAMED && isNew(file)) changed.push(file);
      if (changed.length > MOST_NAMED && bytes > MOST_BYTES) break;
    }
    const named = changed.length > MOST_NAMED ? [entry] : changed;
    return changed.length > 0 ? [{ path, named, large: bytes > MOST_BYTES }] : [];
  });
}

function isSameIn(one: string, other: string, path: string): boolean {
  const [a, b] = [statOf(one, path), statOf(other, path)];
  if (!a?.isFile() || !b?.isFile() || a.size !== b.size || a.size > 20 * MOST_BYTES) return false;
  return readFileSync(join(one, path)).equals(readFileSync(join(other, path)));
}

/** Where what no tree holds of a removed worktree waits. No fork's name has a tilde. */
export const asideOf = (worktree: string): string => `${worktree}~ignored`;

/**
 * Moves a path from one folder to another. File by file, so that it joins a folder that is there, and
 * each counts as new.
 */
export function moveInto(from: string, to: string, path = ''): void {
  if (!existsSync(from)) return;
  move(Buffer.from(from), Buffer.from(makeFolder(to)), path.split('/').filter(Boolean));
}

/** Names are bytes here, since one that is not UTF-8 cannot be spelled as text. */
function move(from: Buffer, to: Buffer, [part, ...rest]: string[]): void {
  const stats = unlessMissing(() => lstatSync(from));
  if (stats && !stats.isDirectory() && !part) renameSync(from, to);
  if (!stats?.isDirectory()) return;
  if (unlessMissing(() => lstatSync(to))?.isDirectory() === false) rmSync(to);
  mkdirSync(to, { recursive: true, mode: stats.mode | 0o700 });
  const names =
    part && !part.includes('\ufffd')
      ? [Buffer.from(part)]
      : readdirSync(from, 'buffer').filter((name) => !part || String(name) === part);
  for (const name of names) move(below(from, name), below(to, name), rest);
}

const below = (folder: Buffer, name: Buffer): Buffer =>
  Buffer.concat([folder, Buffer.from('/'), name]);

export function takeBackIgnored(worktree: string): void {
  moveInto(asideOf(worktree), worktree);
  rmSync(asideOf(worktree), { recursive: true, force: true });
}
