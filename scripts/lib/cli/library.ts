import { callerFromEnvironment } from '../agents/registry.ts';
import { UsageError } from '../system/errors.ts';
import { withWarningsTo } from '../system/output.ts';
import { userPath } from '../system/paths.ts';
import { makeStyle } from '../ui/style.ts';
import type { Command, CommandSpec, Context } from './command.ts';
import { parseArguments } from './parse.ts';

export interface CallOptions {
  /** The folder that relative paths and the current project go by. By default, the process's. */
  cwd?: string;
  /** Gets each line that the command would print on standard error. */
  onNote?(text: string): void;
}

/** Takes a command's arguments and options by name, and gives what its `--json` prints. */
export type Operation<Input, Json> = object extends Input
  ? (input?: Input, options?: CallOptions) => Promise<Json>
  : (input: Input, options?: CallOptions) => Promise<Json>;

/** A command as a function. Its input goes through the command's parser, which checks it. */
export function operation<Input, Json>(
  name: string,
  command: Command<Input, Json>,
): Operation<Input, Json> {
  async function call(
    given: Input | undefined,
    cwd: string,
    onNote: Context['note'],
  ): Promise<Json> {
    const parsed = parseArguments(name, command, wordsOf(name, command, given ?? {}));
    const { json, after } = await command.run((parsed as { input: Input }).input, {
      caller: { ...callerFromEnvironment(), cwd: userPath(cwd) },
      interactive: false,
      json: true,
      style: makeStyle(false),
      say: (hint) => hint,
      note: onNote,
    });
    await after?.();
    return JSON.parse(JSON.stringify(json)) as Json;
  }

  return (given?: Input, { cwd = '.', onNote = () => {} }: CallOptions = {}) =>
    withWarningsTo(onNote, () => call(given, cwd, onNote));
}

function wordsOf(name: string, spec: CommandSpec, input: unknown): string[] {
  if (typeof input !== 'object' || Array.isArray(input))
    throw new UsageError(`${name} takes an object of its arguments and options by name.`);
  const given = new Map(Object.entries(input!).filter(([, value]) => value !== undefined));
  const take = (key: string): string[] => {
    const value: unknown = given.get(key) ?? [];
    given.delete(key);
    return [value].flat().map(String);
  };
  const places = (spec.arguments ?? []).map(({ usage }) => usage.replace(/[^\w]/g, ''));
  const values = places.map(take);
  const gap = values.findIndex((words, at) => words.length === 0 && values[at + 1]?.length);
  if (gap >= 0) throw new UsageError(`${name} needs "${places[gap]}" with "${places[gap + 1]}".`);

  const flags = (spec.options ?? []).flatMap(({ flags }) => flags.split(/,? /));
  const options = [...given].flatMap(([key, value]) => {
    const flag = key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    if (!flags.includes(`--${flag}`) && !flags.includes(`--no-${flag}`))
      throw new UsageError(`${name} has no option "${key}". forkmux ${name} --help lists them.`);
    if (typeof value !== 'boolean') return take(key).map((word) => `--${flag}=${word}`);
    return [value ? `--${flag}` : `--no-${flag}`].filter((word) => flags.includes(word));
  });
  return [...options, '--', ...values.flat()];
}
