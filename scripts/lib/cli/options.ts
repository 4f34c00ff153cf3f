import { PROVIDERS } from '../agents/registry.ts';
import { ROUTES } from '../fork/request.ts';
import { MODES } from '../tree/node.ts';
import type { Argument, Option } from './command.ts';

export const FROM: Option = {
  flags: '--from <ref>',
  description:
    "the conversation meant: a fork's name, an id or its start, a pane id or a hit's number",
  complete: 'node',
};

export const timeoutOption = (description: string): Option => ({
  flags: '--timeout <seconds>',
  description,
  number: { min: 0, max: 604_800, fraction: true },
});

export const NAME: Argument = {
  usage: '[name]',
  description: "the fork's name; by default fork-1, fork-2…",
};

export const PROMPT: Argument = { usage: '[prompt]', description: 'its first prompt', text: true };

/** The options of every command that forks. */
export const FORK_OPTIONS: Option[] = [
  FROM,
  { flags: '--mode <mode>', description: 'where it opens', choices: MODES },
  { flags: '--prompt <text>', description: 'its first prompt; - reads standard input' },
  {
    flags: '--at <point>',
    description: 'fork from an earlier turn or a snapshot',
    complete: 'snapshot',
  },
  { flags: '--worktree', description: 'give it a git worktree and branch of its own' },
  { flags: '--no-worktree', description: 'share the folder, whatever the config says' },
  {
    flags: '--base <ref>',
    description: "give it a worktree of this git ref, not of the parent's files",
  },
  { flags: '--dir <folder>', description: 'work in another folder', complete: 'folder' },
  { flags: '--agent <agent>', description: 'use this agent', choices: PROVIDERS },
  { flags: '--route <route>', description: 'how the history reaches it', choices: ROUTES },
  {
    flags: '--budget <characters>',
    description: 'the size of a direct or selector packet (24000)',
    number: { min: 1 },
  },
  { flags: '--model <model>', description: 'use this model' },
  { flags: '--permission-mode <mode>', description: 'use this permission mode' },
  { flags: '--wait', description: 'wait until its prompt is ready' },
  { flags: '--dry-run', description: 'print the plan and change nothing' },
];

/** The fork options without those that a command decides itself. */
export const forkOptionsWithout = (...flags: string[]): Option[] =>
  FORK_OPTIONS.filter((option) => !flags.includes(option.flags.split(' ')[0]!));

export const ANY_ID: Argument = {
  usage: '<id>',
  description: "a Claude Code, Codex or T3 Code id, its start, a fork's name, or a hit's number",
  complete: 'node',
};

export const DRY_RUN: Option = {
  flags: '--dry-run',
  description: 'show what would change, and change nothing',
};

/** The options of the commands that commit a fork's work. */
export const COMMIT_OPTIONS: Option[] = [
  { flags: '--squash', description: 'make one commit of it all' },
  {
    flags: '-m, --message <text>',
    description: "the new commit's message, if not the fork's task",
  },
  { flags: '--no-verify', description: 'skip the commit hooks' },
];

export const TURN: Option = {
  flags: '--turn <turns>',
  description: 'only these turns: 3, 3-5, or 3- to the end',
};
