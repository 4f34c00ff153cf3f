import {
  chmodSync,
  closeSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { sync as writeAtomically } from 'write-file-atomic';
import { codeOf } from './errors.ts';
import { block } from './wait.ts';

/** Gives undefined where `read` finds that a file or folder does not exist. */
export function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** A UTF-8 file's text without its byte-order mark, or undefined if there is no such file. */
export function readText(path: string): string | undefined {
  return unlessMissing(() => new TextDecoder().decode(readFileSync(path)));
}

/** Undefined for text that is not JSON. The caller vouches for the type. */
export function parseJson<T>(text: string | undefined): T | undefined {
  try {
    return text ? (JSON.parse(text) as T) : undefined;
  } catch {
    return undefined;
  }
}

/** For a file that another program rewrites in place, so that a read can meet it empty. */
export function readLiveJson<T>(path: string): T | undefined {
  for (let attempt = 0; attempt < 5; attempt++) {
    const text = readText(path);
    const content = parseJson<T>(text);
    if (content || text === undefined) return content;
    block(2);
  }
  return undefined;
}

export const namesIn = (folder: string): string[] => unlessMissing(() => readdirSync(folder)) ?? [];

export const isFolder = (path: string): boolean =>
  unlessMissing(() => statSync(path).isDirectory()) ?? false;

export function makeFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

export const sizeOf = (path: string): number => unlessMissing(() => statSync(path).size) ?? 0;

/** At most `length` bytes of a file from `start`. */
export function readPart(path: string, start: number, length: number): Buffer {
  const file = openSync(path, 'r');
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(file, bytes, 0, length, start));
  } finally {
    closeSync(file);
  }
}

/** Two paths can name one file or folder: through a link, or by letter case, as on macOS. */
export function isSameFile(one: string, other: string): boolean {
  const [a, b] = [one, other].map((path) => unlessMissing(() => statSync(path, { bigint: true })));
  return a !== undefined && a.ino === b?.ino && a.dev === b.dev;
}

/**
 * As git and the agents spell a path, as far as it exists: with links followed and, unlike with
 * Node's own `realpathSync`, in the letter case that is on disk.
 */
export function realPath(path: string): string {
  return (
    unlessMissing(() => realpathSync.native(path)) ?? join(realPath(dirname(path)), basename(path))
  );
}

/** The files and links at or below `path`, which like them is relative to `root`. */
export function* filesUnder(root: string, path: string): Generator<string> {
  const stats = unlessMissing(() => lstatSync(join(root, path)));
  if (stats?.isDirectory()) {
    for (const name of namesIn(join(root, path))) yield* filesUnder(root, join(path, name));
  } else if (stats) yield path;
}

/** For what can be made again: whole or not at all, without `saveFile`'s wait for the disk. */
export function replaceFile(path: string, content: string | Buffer): void {
  const draft = `${path}.${process.pid}`;
  makeFolder(dirname(path));
  try {
    writeFileSync(draft, content, { mode: 0o600 });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * Replaces a file whole or not at all. A new file is private; an old one keeps mode and link. A pipe
 * or a device is written to, since replacing it would destroy it.
 */
export function saveFile(path: string, content: string | Buffer): void {
  const exists = unlessMissing(() => statSync(path));
  if (exists && !exists.isFile()) return writeFileSync(path, content);
  const target = exists ? path : endOfLink(path);
  makeFolder(dirname(target));
  // write-file-atomic ignores a short write, which is how a disk that fills up answers, and would
  // put the part in the file's place. So it is given nothing to write, and the draft is filled here.
  const tmpfileCreated = (draft: string): void => {
    chmodSync(draft, 0o600);
    writeFileSync(draft, content);
  };
  writeAtomically(target, '', { tmpfileCreated, ...(!exists && { mode: 0o600 }) });
}

export function saveJson(path: string, value: unknown): void {
  saveFile(path, `${JSON.stringify(value, null, 2)}\n`);
}

// write-file-atomic would replace a dangling link instead of writing through it.
export function endOfLink(path: string): string {
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? resolve(dirname(path), readlinkSync(path)) : path;
}
