import { Argument, Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { UsageError } from '../system/errors.ts';
import type { CommandSpec, Option as OptionSpec } from './command.ts';

export type Parsed = { help: string } | { input: Record<string, unknown> };

export const JSON_OPTION: OptionSpec = { flags: '--json', description: 'print the result as JSON' };

export function parseArguments(name: string, spec: CommandSpec, argv: string[]): Parsed {
  let help = '';
  const program = describe(name, spec)
    .exitOverride()
    .configureOutput({ writeOut: (text) => (help += text), outputError: () => {} })
    .action(() => {});
  try {
    program.parse(shieldText(program, argv), { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return { help: help.trimEnd() };
    throw new UsageError(
      [
        (error.code === 'commander.excessArguments' && spec.nearMiss?.(program.args.at(-1)!)) ||
          causeOf(error, program),
        `Usage: forkmux ${name} ${program.usage()} (--help has the options)`,
        ...spec.examples.slice(0, 2).map((line) => `  ${line}`),
      ].join('\n'),
    );
  }

  const input: Record<string, unknown> = program.opts();
  program.registeredArguments.forEach((argument, at) => {
    const given = program.processedArgs[at];
    const value = spec.arguments?.[at]?.text ? given.join(' ') || undefined : given;
    if (value === undefined) return;
    if (input[argument.name()] !== undefined) {
      throw new UsageError(
        `The ${argument.name()} was given twice. Drop --${argument.name()} or the argument.`,
      );
    }
    input[argument.name()] = value;
  });
  return { input };
}

function causeOf({ code, message }: CommanderError, program: Command): string {
  const missing = program.registeredArguments[program.args.length];
  return code === 'commander.missingArgument' && missing
    ? `<${missing.name()}> is missing: ${missing.description}`
    : message.replace(/^error: /, '').replace(/\.$/, '');
}

function describe(name: string, spec: CommandSpec): Command {
  const program = new Command(`forkmux ${name}`)
    .description([`${spec.summary}.`, spec.details].filter(Boolean).join('\n\n'))
    .addHelpText('after', `\nExamples:\n${spec.examples.map((line) => `  ${line}`).join('\n')}`);
  for (const { usage, description, text, choices } of spec.arguments ?? []) {
    const argument = new Argument(text ? usage.replace(/.$/, '...$&') : usage, description);
    program.addArgument(choices ? argument.choices(choices) : argument);
  }
  for (const option of [...(spec.options ?? []), JSON_OPTION]) program.addOption(toOption(option));
  return program;
}

function toOption({ flags, description, choices, number, repeat }: OptionSpec): Option {
  const option = new Option(flags, description);
  if (choices) option.choices(choices);
  if (number) option.argParser((value) => toNumber(value, number));
  if (repeat) option.argParser((value, earlier: string[] = []) => [...earlier, value]);
  return option;
}

function toNumber(typed: string, range: NonNullable<OptionSpec['number']>): number {
  const { min, max = Infinity, fraction } = range;
  const value = typed.trim() ? Number(typed) : NaN;
  if (value >= min && value <= max && (fraction || Number.isInteger(value))) return value;
  const bounds = max === Infinity ? `of at least ${min}` : `from ${min} to ${max}`;
  throw new InvalidArgumentError(`Give a ${fraction ? '' : 'whole '}number ${bounds}.`);
}

/** A quoted sentence that starts with a dash is text, since no option has a space in its name. */
function shieldText(program: Command, argv: string[]): string[] {
  const takesValue = (word: string | undefined): boolean =>
    program.options.some(
      ({ long, short, required }) => required && word && [long, short].includes(word),
    );
  const at = argv.findIndex((word, at) => /^-[^=]*\s/.test(word) && !takesValue(argv[at - 1]));
  if (at < 0 || argv.includes('--')) return argv;
  return [...argv.toSpliced(at, 1), '--', argv[at]!];
}
