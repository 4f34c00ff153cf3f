/**
 * Copies of transcripts, for snapshots and the seeds of closed forks. A transcript only grows, so one
 * copy of it serves all of them, and each needs only its length.
 */
import fs from 'node:fs';
import * as v from 'valibot';
import { filesUnder, makeFolder, namesIn, readPart, sizeOf } from '../system/files.ts';
import { dataPath } from '../system/paths.ts';
import { type Format, Store } from '../system/store.ts';

const CHUNK = 1 << 20;

export interface Copy {
  /** A transcript that was rewritten, as by `move`, starts again in the next folder. */
  folder: number;
  /** The files that hold the conversation, its own first. */
  parts: { name: string; bytes: number }[];
}

export const COPY = v.object({
  folder: v.number(),
  parts: v.array(v.object({ name: v.string(), bytes: v.number() })),
});

export const copyPath = ({ folder, parts }: Copy, name = parts[0]!.name): string =>
  dataPath('copies', String(folder), name);

/** Adds what the copies lack of these files' first bytes. Call it inside `withCopies`. */
export function keepCopy(sources: { path: string; name: string; bytes: number }[]): Copy {
  const copy = { folder: 1, parts: sources.map(({ name, bytes }) => ({ name, bytes })) };
  const lengthOf = (part: (typeof sources)[number]): number =>
    Math.min(sizeOf(part.path), isCompressed(part.name) ? Infinity : part.bytes);
  while (
    !sources.every((part) => startsAlike(part.path, copyPath(copy, part.name), lengthOf(part)))
  )
    copy.folder++;
  makeFolder(dataPath('copies', String(copy.folder)));
  for (const part of sources) {
    const [path, length] = [copyPath(copy, part.name), lengthOf(part)];
    for (let at = sizeOf(path); at < length; at += CHUNK)
      fs.appendFileSync(path, readPart(part.path, at, Math.min(CHUNK, length - at)), {
        mode: 0o600,
      });
  }
  return copy;
}

/** How much of each file these need. */
export function lengthsOf(copies: Copy[]): Map<string, number> {
  const lengths = new Map<string, number>();
  for (const { folder, parts } of copies) {
    for (const { name, bytes } of parts) {
      const path = `${folder}/${name}`;
      lengths.set(path, Math.max(lengths.get(path) ?? 0, bytes));
    }
  }
  return lengths;
}

export function keepOnly(copies: Copy[]): void {
  const lengths = lengthsOf(copies);
  for (const file of [...filesUnder(dataPath('copies'), '')]) {
    const [path, length] = [dataPath('copies', file), lengths.get(file)];
    if (length === undefined) fs.rmSync(path);
    else if (!isCompressed(file) && sizeOf(path) > length) fs.truncateSync(path, length);
  }
}

const SEED: Format<Copy> = { migrations: [], schema: COPY, damaged: 'damaged_file' };

/** What stands for the seed of a closed fork. */
export const packedSeedStore = (id: string): Store<Copy> =>
  new Store(dataPath('seeds', `${id}.packed`), SEED);

export const packedSeedIds = (): string[] =>
  namesIn(dataPath('seeds')).flatMap((name) => name.match(/^(.+)\.packed$/)?.[1] ?? []);

export const packedSeeds = (): Copy[] =>
  packedSeedIds().flatMap((id) => packedSeedStore(id).find() ?? []);

/** Writes a copy out as a file of its own. */
export function writeCopy(copy: Copy, path: string): void {
  const draft = `${path}.${process.pid}`;
  try {
    fs.copyFileSync(copyPath(copy), draft, fs.constants.COPYFILE_FICLONE);
    fs.truncateSync(draft, copy.parts[0]!.bytes);
    fs.renameSync(draft, path);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

// A compressed file no longer grows, and its `bytes` count what it unpacks to.
const isCompressed = (name: string): boolean => !name.endsWith('.jsonl');

function startsAlike(source: string, copy: string, length: number): boolean {
  const end = Math.min(length, sizeOf(copy));
  for (let at = 0; at < end; at += CHUNK) {
    const size = Math.min(CHUNK, end - at);
    if (!readPart(source, at, size).equals(readPart(copy, at, size))) return false;
  }
  return true;
}
