import * as v from 'valibot';
import { dataPath } from '../system/paths.ts';
import { type Format, Store } from '../system/store.ts';

/** The versions on either side of a merge, by which it is undone. */
export interface MergedVersions {
  before: string;
  after: string;
}

export interface MergeRecord {
  id: string;
  created_at: string;
  /** The fork's name and conversation. */
  name: string;
  from: string;
  /** The conversation that it was merged into, and its folder. */
  into: string;
  cwd: string;
  /** The fork itself asked for it, so an undo there means this merge. */
  by_fork?: boolean;
  /** It moved a branch too, so `merge --undo` does not take it back. */
  kind?: 'sync' | 'land';
  /** The turns that the model was told of. */
  turns: string[];
  /** The digest, in that conversation's inbox. Absent where the first release was cut short. */
  letter?: string;
  /** These two are absent where no code was merged. */
  versions?: MergedVersions;
  snapshot?: string;
  /** Those around a sync, which a rewind keeps. */
  synced?: MergedVersions;
}

const text = v.string();
const maybeText = v.optional(text);

const maybeVersions = v.optional(v.object({ before: text, after: text }));

export const MERGE = v.object({
  ...{ id: text, created_at: text, name: text, from: text, into: text, cwd: text },
  ...{ letter: maybeText, snapshot: maybeText },
  by_fork: v.optional(v.boolean()),
  kind: v.optional(v.picklist(['sync', 'land'])),
  turns: v.array(text),
  versions: maybeVersions,
  synced: maybeVersions,
});

const FORMAT: Format<{ merges: MergeRecord[] }> = {
  migrations: [],
  schema: v.object({ merges: v.array(MERGE) }),
  empty: () => ({ merges: [] }),
  damaged: 'damaged_records',
};

export const mergeStore = (): Store<{ merges: MergeRecord[] }> =>
  new Store(dataPath('merges.json'), FORMAT);

/** Oldest first. */
export const readMerges = (): MergeRecord[] => mergeStore().read().merges;

export const updateMerges = (change: (merges: MergeRecord[]) => void): Promise<void> =>
  mergeStore().update(({ merges }) => change(merges));
