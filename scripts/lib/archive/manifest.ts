import { statSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import type { Transcript } from '../conversation/model.ts';
import { codeOf } from '../system/errors.ts';
import { namesIn } from '../system/files.ts';
import { dataPath } from '../system/paths.ts';
import { type Format, Store } from '../system/store.ts';

const PACKED = v.object({
  /** How much of the original is in the copy. */
  bytes: v.number(),
  packed: v.number(),
  /** Tells whether the original has only grown since. */
  fingerprint: v.string(),
  /** The copy and part that it is a delta of. */
  base: v.optional(v.object({ id: v.string(), name: v.string() })),
});

/** Describes the folder that holds one conversation's files, each as `<its own name>.gz`. */
const COPY = v.object({
  id: v.string(),
  provider: v.string(),
  cwd: v.optional(v.string()),
  title: v.optional(v.string()),
  updated_at: v.optional(v.string()),
  /** What the disk no longer tells once transcript and worktree are gone. */
  born: v.optional(v.number()),
  project: v.optional(v.string()),
  place: v.optional(v.string()),
  /** Where the agent kept the transcript. */
  original: v.string(),
  /** The transcript's name among `files`. */
  transcript: v.string(),
  files: v.record(v.string(), PACKED),
});

export type Packed = v.InferOutput<typeof PACKED>;
export type Copy = v.InferOutput<typeof COPY>;

export const copyFolder = (id: string): string => dataPath('archive', id);

export const manifestPath = (id: string): string => join(copyFolder(id), 'copy.json');

/** In version 2 a part can be a delta, which an older forkmux would misread. */
const FORMAT: Format<Copy> = {
  migrations: [(copy) => copy],
  schema: COPY,
  damaged: 'damaged_file',
};

export const manifestStore = (id: string): Store<Copy> => new Store(manifestPath(id), FORMAT);

export const readCopy = (id: string): Copy | undefined => manifestStore(id).find();

export function copyUnlessDamaged(id: string): Copy | undefined {
  try {
    return readCopy(id);
  } catch (error) {
    if (codeOf(error) === 'damaged_file') return undefined;
    throw error;
  }
}

export const partPath = (id: string, name: string): string => join(copyFolder(id), `${name}.gz`);

export function transcriptOf({ provider, id, transcript }: Copy): Transcript {
  return { provider, id, path: partPath(id, transcript) };
}

/** Whether a part is as it was written. The description is always written after its parts. */
export function isIntact({ id, files }: Copy, name: string): boolean {
  const part = statSync(partPath(id, name), { throwIfNoEntry: false });
  if (!part || part.size !== files[name]?.packed) return false;
  const { base } = files[name];
  return (
    part.mtimeMs <= statSync(manifestPath(id)).mtimeMs &&
    (!base || hasIntactCopy(base.id, base.name))
  );
}

/** Whether there is a copy of this conversation, with an intact transcript or other part. */
export function hasIntactCopy(id: string, name?: string): boolean {
  try {
    const copy = readCopy(id);
    return copy !== undefined && isIntact(copy, name ?? copy.transcript);
  } catch {
    return false;
  }
}

/** Each copy that can be read, with its size on disk. */
export function listCopies(): (Copy & { size: number })[] {
  return namesIn(dataPath('archive')).flatMap((id) => {
    try {
      const copy = readCopy(id)!;
      return {
        ...copy,
        size: Object.values(copy.files).reduce((sum, { packed }) => sum + packed, 0),
      };
    } catch {
      return [];
    }
  });
}
