import * as v from 'valibot';
import { dataPath } from '../system/paths.ts';
import { type Format, Store } from '../system/store.ts';
import type { Files } from './shadow/files.ts';

/** A rewind that can be undone. What it replaced may be nowhere else, so only `gc` drops it. */
export interface Rewind {
  id: string;
  created_at: string;
  conversation: string;
  root: string;
  /** As it was typed. */
  point: string;
  before: Files;
  after: Files;
  /** What the model is told, in that conversation's inbox. */
  letter: string;
  /** The folder's latest version until then, where the rewind took merges back. */
  tip?: string;
}

const text = v.string();

export const FILES = v.object({ common: text, tree: text, notes: text });

export const REWIND = v.object({
  ...{ id: text, created_at: text, conversation: text, root: text, point: text, letter: text },
  ...{ before: FILES, after: FILES },
  tip: v.optional(text),
});

const FORMAT: Format<{ rewinds: Rewind[] }> = {
  migrations: [],
  schema: v.object({ rewinds: v.array(REWIND) }),
  empty: () => ({ rewinds: [] }),
  damaged: 'damaged_records',
};

export const rewindStore = (): Store<{ rewinds: Rewind[] }> =>
  new Store(dataPath('rewinds.json'), FORMAT);

/** Oldest first. */
export const readRewinds = (): Rewind[] => rewindStore().read().rewinds;
