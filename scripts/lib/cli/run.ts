import { fstatSync } from 'node:fs';
import { inspect } from 'node:util';
import { callerFromEnvironment } from '../agents/registry.ts';
import type { Caller } from '../conversation/caller.ts';
import { OtherAccount, useAccount, useAccountOfPane } from '../live/account.ts';
import { isPaneId } from '../live/caller.ts';
import { codeOf, messageOf } from '../system/errors.ts';
import { onWarning, page, print } from '../system/output.ts';
import { processes } from '../system/processes.ts';
import { harmless } from '../system/text.ts';
import { pause } from '../system/wait.ts';
import { makeStyle } from '../ui/style.ts';
import { fitTablesTo } from '../ui/table.ts';
import type { Choice, Command, Context, Result } from './command.ts';
import { wordHints } from './hints.ts';
import { parseArguments } from './parse.ts';
import { splitArguments } from './split.ts';
import { suggest, type Suggestion } from './suggest.ts';

/** What the bundle of each command exports. */
export interface Runner {
  main(argv: string[]): Promise<void>;
  /** Runs it for a hook or, with a `display`, for the mod. */
  slash(typed: string, caller: Caller, display?: Display): Promise<Answer>;
  /** What may follow the arguments that have been typed after its slash name. */
  complete(typed: string, caller: Caller): Promise<Suggestion[]>;
}

export interface Display {
  width: number;
  /** Gets each answer of a live command. */
  show(answer: Answer): void;
}

export interface Answer extends Pick<Result, 'live' | 'terminal'> {
  text: string;
  failed?: boolean;
  choices?: Choice[];
}

const LIVE_MS = 700;

export function runnerOf(name: string, command: Command<unknown>): Runner {
  const run = async (argv: string[], context: Omit<Context, 'json'>): Promise<Output> => {
    onWarning(context.note);
    const parsed = parseArguments(name, command, argv);
    if ('help' in parsed) return { text: context.say(parsed.help) };
    const json = Boolean(parsed.input.json);
    const interactive = context.interactive && !json;
    const pane = Object.values(parsed.input)
      .flat()
      .find((value) => typeof value === 'string' && isPaneId(value));
    if (pane) await useAccountOfPane(pane as string);
    const attempt = (): Promise<Result> =>
      command.run(parsed.input, { ...context, json, interactive });
    const result = await attempt().catch((error: unknown) => {
      if (!(error instanceof OtherAccount)) throw error;
      useAccount(error);
      return attempt();
    });
    const say = command.quotes || result.quotes ? String : context.say;
    return {
      ...result,
      text: json ? JSON.stringify(result.json) : say(result.text(context.style)),
      choices: context.caller.viaMod ? result.choices?.(context.style) : undefined,
    };
  };
  return {
    main: ([first, ...rest]) =>
      // A tmux key passes on what was typed at its prompt, to be read as a slash command is.
      first === '--typed'
        ? inShell(() => [...rest.slice(1), ...splitArguments(rest[0] ?? '', command)], run)
        : inShell(() => (first === undefined ? [] : [first, ...rest]), run),
    slash: (typed, caller, display) =>
      inClient(() => splitArguments(typed, command), caller, run, display),
    async complete(typed, caller) {
      const { namesOf } = await import('./names.ts');
      const words = typed.split(/\s+/);
      const found = await suggest([{ name, ...command }], [name, ...words], (kind) =>
        namesOf(kind, caller),
      );
      return typeof found === 'string' ? [] : found.filter(({ word }) => word !== words.at(-1));
    },
  };
}

type Output = Omit<Result, 'json' | 'text' | 'choices'> & Answer;
type Run = (argv: string[], context: Omit<Context, 'json'>) => Promise<Output>;

async function inShell(split: () => string[], run: Run): Promise<void> {
  let json = false;
  const terminal = isTerminal(1);

  try {
    const argv = split();
    json = argv.includes('--json');
    const context: Omit<Context, 'json'> = {
      caller: callerFromEnvironment(),
      say: String,
      interactive: terminal && isTerminal(0),
      style: makeStyle(terminal && !process.env.NO_COLOR),
      note: (line) => print(2, harmless(line)),
    };
    const output = await run(argv, context);
    const { text, paged, exitCode, after } = output;
    const clear = terminal && !json ? '\x1b[H\x1b[2J' : '';
    if (output.live)
      await showChanges(
        output,
        () => run(argv, context),
        ({ text }) => print(1, clear + text),
      );
    if (paged && terminal && !json) page(text);
    else if (text) print(1, text);
    process.exitCode = exitCode;
    await after?.();
  } catch (error) {
    const { exitCode, ...failure } = explain(error);
    if (json) print(1, JSON.stringify({ error: failure }));
    else print(2, `forkmux: ${harmless(failure.message)}`);
    if (process.env.FORKMUX_DEBUG) print(2, inspect(error));
    process.exitCode = exitCode;
  }
}

async function inClient(
  split: () => string[],
  caller: Caller,
  run: Run,
  display?: Display,
): Promise<Answer> {
  const notes: string[] = [];
  const say = (hint: string): string => wordHints(hint, caller);
  const note = (line: string): void => void notes.push(say(harmless(line)));
  const context = {
    caller,
    interactive: false,
    style: makeStyle(display !== undefined),
    say,
    note,
  };
  if (display) fitTablesTo(display.width);
  let answer: Answer;
  try {
    const output = await run(split(), context);
    if (output.live && display)
      await showChanges(output, () => run(split(), context), display.show);
    await output.after?.();
    answer = { text: output.text, choices: output.choices, terminal: output.terminal };
  } catch (error) {
    answer = {
      text: `${display ? '' : 'forkmux: '}${say(harmless(explain(error).message))}`,
      failed: true,
    };
  }
  const text = (answer.failed ? [...notes, answer.text] : [answer.text, ...notes])
    .filter(Boolean)
    .join('\n');
  return { ...answer, text: display ? text : harmless(text) };
}

/** Goes on until this process is ended, or whoever started it has gone. */
async function showChanges(
  first: Output,
  again: () => Promise<Output>,
  show: (answer: Answer) => void,
): Promise<never> {
  const parent = process.ppid;
  for (let output = first, shown; processes.info(parent); output = await again()) {
    const { text, choices } = output;
    if (text !== shown) show({ text: (shown = text), choices, live: true });
    await pause(LIVE_MS);
  }
  process.exit();
}

const CURES: Record<string, string> = {
  ENOSPC: 'The disk is full. Free some space, then run the command again.',
  EDQUOT: 'The disk quota is used up. Free some space, then run the command again.',
  EROFS: 'The disk is read-only. Make it writable, then run the command again.',
  EACCES: "Check that file's owner and permissions, then run the command again.",
};

function explain(error: unknown): { code: string; message: string; exitCode: number } {
  const code = codeOf(error) ?? 'failed';
  const message = [messageOf(error), CURES[code]].filter(Boolean).join('. ');
  const ours = error instanceof Error && error.name === 'ForkmuxError';
  return { code, message, exitCode: ours ? (error as Error & { exitCode: number }).exitCode : 1 };
}

// Setting up `process.stdout` costs several milliseconds, so it is touched only where needed.
function isTerminal(fd: 0 | 1): boolean {
  return fstatSync(fd).isCharacterDevice() && Boolean((fd ? process.stdout : process.stdin).isTTY);
}
