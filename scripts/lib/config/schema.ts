import * as v from 'valibot';
import { MODES } from '../tree/node.ts';

export const forkSettings = {
  mode: v.optional(v.pipe(v.picklist(MODES), v.description('Where a fork opens.')), 'session'),
  mod: v.optional(
    v.pipe(
      v.boolean(),
      v.description('Have install add the mod to Claude Code. Without it, hooks answer.'),
    ),
    true,
  ),
  notifyCommand: v.optional(
    v.pipe(
      v.string(),
      v.description('A shell command to run when a background fork finishes or needs you.'),
    ),
  ),
};

const whole = (description: string, most = 1_000_000): v.GenericSchema<number> =>
  v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(most), v.description(description));

export const workspaceSettings = {
  worktree: v.optional(
    v.pipe(v.boolean(), v.description('Give every fork in a git repository its own worktree.')),
    false,
  ),
  worktreeSetup: v.optional(
    v.pipe(
      v.string(),
      v.description('A shell command to run in each new worktree before its agent starts.'),
    ),
  ),
  worktreeFolder: v.optional(
    v.pipe(
      v.string(),
      v.description(
        "Where worktrees go, if not in forkmux's data. A relative path starts at the project.",
      ),
    ),
  ),
  branchPrefix: v.optional(
    v.pipe(v.string(), v.description("What a worktree's branch starts with.")),
    'forkmux/',
  ),
  autoSnapshot: v.optional(
    v.pipe(
      v.union([v.boolean(), v.literal('every-turn')]),
      v.description('Save a snapshot before a correction (true), before every turn, or never.'),
    ),
    true,
  ),
  snapshotLimit: v.optional(whole('How many snapshots are kept.'), 500),
  snapshotMegabytes: v.optional(whole('How much space all snapshots may take, in MB.'), 2000),
  exploreParallelism: v.optional(whole('How many forks explore starts.', 16), 3),
};

const text = (description: string): v.GenericSchema<string> =>
  v.pipe(v.string(), v.description(description));
const toggle = (description: string): v.GenericSchema<boolean> =>
  v.pipe(v.boolean(), v.description(description));
const count = (description: string): v.GenericSchema<number> =>
  v.pipe(
    v.number(),
    v.check((value) => Number.isInteger(value) && value > 0, 'Give a whole number above 0'),
    v.description(description),
  );

const embedding = v.object({
  provider: v.optional(
    v.pipe(
      v.picklist(['local', 'openai', 'ollama']),
      v.description('What turns text into vectors. With local, no text leaves this machine.'),
    ),
    'local',
  ),
  model: v.optional(
    text("The provider's model. For local: english, multilingual, a Hugging Face id or a folder."),
  ),
  dimension: v.optional(count('Asks openai or ollama for vectors of this length.')),
  url: v.optional(text('The address of the openai or ollama server.')),
});

const archive = v.object({
  enabled: v.optional(toggle('Keep a compressed copy of each indexed conversation.'), true),
  maxMegabytes: v.optional(
    count('The most that the archive may hold. The oldest copies go first.'),
  ),
  exclude: v.optional(
    v.pipe(v.array(v.string()), v.description('Folders whose conversations are not archived.')),
    [],
  ),
});

const checkpoints = v.object({
  enabled: v.optional(
    toggle('Record the files at every turn. Unset, on unless autoSnapshot is off.'),
  ),
  exclude: v.optional(
    v.pipe(
      v.array(v.string()),
      v.description('Projects with no checkpoints or automatic snapshots.'),
    ),
    [],
  ),
  days: v.optional(whole('How long a checkpoint is kept.'), 30),
  maxMegabytes: v.optional(whole('The most that checkpoints may take. The oldest go first.'), 2000),
  maxFileMegabytes: v.optional(whole('A larger file is left out of checkpoints.'), 10),
});

export const searchSettings = {
  embedding: v.optional(embedding, {}),
  archive: v.optional(archive, {}),
  backgroundIndexing: v.optional(
    toggle('Keep the index, its vectors and the archive up to date in the background.'),
    true,
  ),
  smartForkSessions: v.optional(
    text("The folder of smart-fork's sessions, which are searched too."),
    '~/.smart-fork/sessions',
  ),
};

export const configSchema = v.object({
  ...forkSettings,
  ...workspaceSettings,
  checkpoints: v.optional(checkpoints, {}),
  ...searchSettings,
});

export type Config = v.InferOutput<typeof configSchema>;
