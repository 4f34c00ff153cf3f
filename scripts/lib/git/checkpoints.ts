import * as v from 'valibot';
import { namesIn } from '../system/files.ts';
import { dataPath } from '../system/paths.ts';
import { type Format, Store } from '../system/store.ts';
import { FILES } from './rewinds.ts';
import type { Files } from './shadow/files.ts';

const EVENTS = ['start', 'prompt', 'stop', 'write'] as const;

/** A folder's files at one event of a conversation. Times are in milliseconds since the epoch. */
export interface Checkpoint extends Files {
  /** `write` is a change of our own, such as a merge. */
  event: (typeof EVENTS)[number];
  at: number;
  root: string;
  head?: string;
  /** Nothing in it changed later than this. */
  changed_at: number;
  /** At a turn's end: by path, when each file that it changed was last written, unless they are many. */
  written?: Record<string, number>;
  /** Files changed again before it could be saved. */
  overtaken?: boolean;
}

export const CHECKPOINT = v.object({
  ...FILES.entries,
  event: v.picklist(EVENTS),
  ...{ at: v.number(), changed_at: v.number(), root: v.string() },
  head: v.optional(v.string()),
  written: v.optional(v.record(v.string(), v.number())),
  overtaken: v.optional(v.boolean()),
});

const FORMAT: Format<{ checkpoints: Checkpoint[] }> = {
  migrations: [],
  schema: v.object({ checkpoints: v.array(CHECKPOINT) }),
  empty: () => ({ checkpoints: [] }),
  damaged: 'damaged_records',
};

export const checkpointStore = (conversation: string): Store<{ checkpoints: Checkpoint[] }> =>
  new Store(dataPath('checkpoints', `${encodeURIComponent(conversation)}.json`), FORMAT);

/** Oldest first. */
export const readCheckpoints = (conversation: string): Checkpoint[] =>
  checkpointStore(conversation).read().checkpoints;

/** The ids of the conversations that have any. */
export const checkpointedConversations = (): string[] =>
  namesIn(dataPath('checkpoints'))
    .filter((name) => name.endsWith('.json'))
    .map((name) => decodeURIComponent(name.slice(0, -5)));

/** Workers may finish out of order, and a write that was cut short adds its own again. */
export const addCheckpoint = (conversation: string, added: Checkpoint): Promise<void> =>
  checkpointStore(conversation).update((records) => {
    records.checkpoints = records.checkpoints
      .filter(({ at, event }) => at !== added.at || event !== added.event)
      .concat(added)
      .sort((a, b) => a.at - b.at);
  });
