import * as v from 'valibot';
import type { MergedVersions } from '../git/merge.ts';
import { dataPath } from '../system/paths.ts';
import { type Format, Store } from '../system/store.ts';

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
  /** The turns that the model was told of. */
  turns: string[];
  /** The digest, in that conversation's inbox. Absent if the merge was cut short before its end. */
  letter?: string;
  /** These two are absent where no code was merged. */
  versions?: MergedVersions;
  snapshot?: string;
}

const text = v.string();
const maybeText = v.optional(text);

const MERGE = v.object({
  ...{ id: text, created_at: text, name: text, from: text, into: text, cwd: text },
  ...{ letter: maybeText, snapshot: maybeText },
  by_fork: v.optional(v.boolean()),
  turns: v.array(text),
  versions: v.optional(v.object({ before: text, after: text })),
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

/** Saves a merge, in place of what was known of it. */
export const recordMerge = (record: MergeRecord): Promise<void> => replace([record], [record]);

export const forgetMerges = (merges: MergeRecord[]): Promise<void> => replace(merges, []);

const replace = (old: MergeRecord[], added: MergeRecord[]): Promise<void> =>
  mergeStore().update((records) => {
    const ids = new Set(old.map(({ id }) => id));
    records.merges = [...records.merges.filter(({ id }) => !ids.has(id)), ...added];
  });
