import * as v from 'valibot';
import { dataPath } from '../system/paths.ts';
import { type Format, Store } from '../system/store.ts';

export interface Labels {
  summary?: string;
  tags?: string[];
  updated_at?: string;
}

/** What the user said about conversations. It cannot be rebuilt, so it is kept out of the index. */
export interface Notes {
  labels: Map<string, Labels>;
  forgotten: Set<string>;
}

const SCHEMA = v.object({
  labels: v.optional(
    v.record(
      v.string(),
      v.object({
        summary: v.optional(v.string()),
        tags: v.optional(v.array(v.string())),
        updated_at: v.optional(v.string()),
      }),
    ),
  ),
  forgotten: v.optional(v.array(v.string())),
});

type StoredNotes = v.InferOutput<typeof SCHEMA>;

const FORMAT: Format<StoredNotes> = {
  migrations: [],
  schema: SCHEMA,
  empty: () => ({}),
  damaged: 'damaged_file',
};

export const notesStore = (): Store<StoredNotes> => new Store(dataPath('notes.json'), FORMAT);

export const readNotes = (): Notes => toNotes(notesStore().read());

export function changeNotes(change: (notes: Notes) => void): Promise<void> {
  return notesStore().update((stored) => {
    const notes = toNotes(stored);
    change(notes);
    stored.labels = Object.fromEntries(notes.labels);
    stored.forgotten = [...notes.forgotten];
  });
}

const toNotes = ({ labels = {}, forgotten = [] }: StoredNotes): Notes => ({
  labels: new Map(Object.entries(labels)),
  forgotten: new Set(forgotten),
});
