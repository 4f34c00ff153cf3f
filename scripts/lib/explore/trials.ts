import * as v from 'valibot';
import type { CheckRun } from '../history/check.ts';
import { dataPath } from '../system/paths.ts';
import { type Format, Store } from '../system/store.ts';

const MOST_TRIALS = 1000;

/** One fork's part in an exploration. */
export interface Trial {
  /** The fork's id when it was entered. */
  fork: string;
  /** Shared by the forks that one `explore` started. */
  exploration?: string;
  approach?: string;
  /** Shared by the forks that one watcher follows. `compare --check` hands them to a new one. */
  round: string;
  /** When the round began: ISO 8601. */
  started_at: string;
  /** Seconds for the fork, and as many again for its check. */
  timeout?: number;
  check?: string;
  result?: CheckResult;
  /** Set once the watcher has no more to do for it. */
  done?: boolean;
  timed_out?: boolean;
}

export interface CheckResult extends CheckRun {
  /** The files that it ran on, as a git tree. */
  tree?: string;
}

export interface Trials {
  /** Oldest first. */
  trials: Trial[];
  /** The last table that was left for each conversation's model. */
  letters: { conversation: string; letter: string }[];
}

const text = v.string();
const maybeText = v.optional(text);

const RESULT = v.object({
  passed: v.boolean(),
  seconds: v.number(),
  exit_code: v.nullable(v.number()),
  timed_out: v.boolean(),
  output: text,
  tree: maybeText,
});

const TRIAL = v.object({
  ...{ fork: text, round: text, started_at: text },
  ...{ exploration: maybeText, approach: maybeText, check: maybeText },
  timeout: v.optional(v.number()),
  result: v.optional(RESULT),
  done: v.optional(v.boolean()),
  timed_out: v.optional(v.boolean()),
});

const FORMAT: Format<Trials> = {
  migrations: [],
  schema: v.object({
    trials: v.array(TRIAL),
    letters: v.array(v.object({ conversation: text, letter: text })),
  }),
  empty: () => ({ trials: [], letters: [] }),
  damaged: 'damaged_records',
};

export const explorationStore = (): Store<Trials> =>
  new Store(dataPath('explorations.json'), FORMAT);

export const readTrials = (): Trial[] => explorationStore().read().trials;

export const updateTrials = (change: (records: Trials) => void): Promise<void> =>
  explorationStore().update((records) => {
    change(records);
    records.trials = records.trials.slice(-MOST_TRIALS);
    records.letters = records.letters.slice(-MOST_TRIALS);
  });

/** Does nothing to a trial that a later round has taken over. */
export const updateTrial = ({ fork, round }: Trial, changes: Partial<Trial>): Promise<void> =>
  updateTrials(({ trials }) => {
    const trial = trials.find((other) => other.fork === fork && other.round === round);
    if (trial) Object.assign(trial, changes);
  });

export const isOverdue = ({ started_at, timeout = Infinity }: Trial): boolean =>
  Date.now() > Date.parse(started_at) + timeout * 1000;
