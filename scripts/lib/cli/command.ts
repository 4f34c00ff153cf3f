import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Caller } from '../conversation/caller.ts';
import { packageRoot } from '../system/paths.ts';
import type { Style } from '../ui/style.ts';

/**
 * Declares a command. Its file, scripts/<name>.ts, gives it its name. Parsing, `--help`, `--json`,
 * the slash command, completion and the reference are all made from this one description.
 */
export function defineCommand<Input, Json = unknown>(
  command: Command<Input, Json>,
): Command<Input, Json> {
  return command;
}

export interface Command<Input, Json = unknown> extends CommandSpec {
  /** `input` has each argument and option under its name in camel case. */
  run(input: Input, context: Context): Promise<Result<Json>>;
}

export const GROUPS = ['Fork', 'Code', 'Find', 'Carry', 'Set-up'] as const;

export interface CommandSpec {
  /** One line, with no full stop. */
  summary: string;
  /** A paragraph for `--help` and the reference. */
  details?: string;
  group: (typeof GROUPS)[number];
  /** An older slash name, which is not `fork-` and the command's own. It works as a subcommand too. */
  slash?: string;
  /** The name of a built-in slash command that `install --classic-names` takes over. */
  classic?: string;
  aliases?: string[];
  /** Its text quotes conversations or files, so commands named in it are left as they are. */
  quotes?: boolean;
  /** What to say of an argument that it does not take, where another command was likely meant. */
  nearMiss?(word: string): string;
  /** It is safe in the middle of a turn, so the mod runs it at once. */
  immediate?: boolean;
  arguments?: Argument[];
  options?: Option[];
  /** Whole command lines. */
  examples: string[];
}

export type Completion = 'node' | 'snapshot' | 'folder' | 'file' | 'setting';

export interface Argument {
  /** `<name>` or `[name]`; `<name...>` gives an array. */
  usage: string;
  description: string;
  /** All remaining words as one string. A slash command passes them on exactly as typed. */
  text?: boolean;
  choices?: readonly string[];
  complete?: Completion;
}

export interface Option {
  /** As commander takes them: `-n, --limit <count>`. */
  flags: string;
  description: string;
  choices?: readonly string[];
  /** Parses the value as a number in this range, a whole one unless `fraction`. */
  number?: { min: number; max?: number; fraction?: boolean };
  /** May be given several times, and gives an array. */
  repeat?: boolean;
  complete?: Completion;
}

export interface Context {
  caller: Caller;
  /** A person is at a terminal and did not ask for JSON: questions and progress are welcome. */
  interactive: boolean;
  json: boolean;
  style: Style;
  /** Words each `forkmux NAME` in a hint as the user would type it where they are. */
  say(hint: string): string;
  /** A line of progress or warning: standard error, or the end of a slash command's answer. */
  note(text: string): void;
}

export interface Result<Json = unknown> {
  /** What `--json` prints, and the library returns. */
  json: Json;
  /** What is printed otherwise. Text from transcripts must have been made `harmless`. */
  text(style: Style): string;
  /** As a command's `quotes`, for this result alone. */
  quotes?: boolean;
  exitCode?: number;
  /** Show the text through the user's pager on a terminal. */
  paged?: boolean;
  /** What the mod offers to do next. Each action is a slash command, by its label. */
  choices?(style: Style): Choice[];
  /** Run it again and again, and show each change. */
  live?: boolean;
  /** For the mod: hand the terminal to forkmux with these arguments. */
  terminal?: string[];
  /** Runs once the result is out: for attaching to tmux, or closing the caller's own pane. */
  after?(): Promise<void>;
}

export interface Choice {
  label: string;
  actions: Record<string, string>;
}

/** A command as dist/catalog.json lists it. */
export type CatalogEntry = CommandSpec & {
  name: string;
  slash: string;
  /** Every name that it has in a client: `fork-` and its name or an alias, then any older one. */
  slashes: string[];
};

/** Every command's description, as the build collected them. */
export function readCatalog(): CatalogEntry[] {
  return JSON.parse(readFileSync(join(packageRoot, 'dist/catalog.json'), 'utf8')) as CatalogEntry[];
}
