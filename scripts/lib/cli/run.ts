import { fstatSync } from 'node:fs';
import { inspect } from 'node:util';
import { callerFromEnvironment } from '../agents/registry.ts';
import type { Caller } from '../conversation/caller.ts';
import { codeOf, messageOf } from '../system/errors.ts';
import { onWarning, page, print } from '../system/output.ts';
import { harmless } from '../system/text.ts';
import { makeStyle } from '../ui/style.ts';
import type { Command, Context, Result } from './command.ts';
import { parseArguments } from './parse.ts';
import { splitArguments } from './split.ts';

/** What the bundle of each command exports. */
export interface Runner {
  main(argv: string[]): Promise<void>;
  /** Runs it for a hook, and gives the text to show. */
  slash(typed: string, caller: Caller): Promise<string>;
}

export function runnerOf(name: string, command: Command<unknown>): Runner {
  const run = async (argv: string[], context: Omit<Context, 'json'>): Promise<Output> => {
    onWarning(context.note);
    const parsed = parseArguments(name, command, argv);
    if ('help' in parsed) return { text: parsed.help };
    const json = Boolean(parsed.input.json);
    const interactive = context.interactive && !json;
    const result = await command.run(parsed.input, { ...context, json, interactive });
    return { ...result, text: json ? JSON.stringify(result.json) : result.text(context.style) };
  };
  return {
    main: (argv) => inShell(argv, run),
    slash: (typed, caller) => inHook(() => splitArguments(typed, command), caller, run),
  };
}

type Output = Omit<Result, 'json' | 'text'> & { text: string };
type Run = (argv: string[], context: Omit<Context, 'json'>) => Promise<Output>;

async function inShell(argv: string[], run: Run): Promise<void> {
  const json = argv.includes('--json');
  const terminal = isTerminal(1);
  try {
    const { text, paged, exitCode, after } = await run(argv, {
      caller: callerFromEnvironment(),
      interactive: terminal && isTerminal(0),
      style: makeStyle(terminal && !process.env.NO_COLOR),
      note: (line) => print(2, harmless(line)),
    });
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

async function inHook(split: () => string[], caller: Caller, run: Run): Promise<string> {
  const notes: string[] = [];
  const note = (line: string): void => void notes.push(line);
  try {
    const output = await run(split(), {
      caller,
      interactive: false,
      style: makeStyle(false),
      note,
    });
    notes.unshift(output.text);
    await output.after?.();
  } catch (error) {
    note(`forkmux: ${explain(error).message}`);
  }
  return harmless(notes.filter(Boolean).join('\n'));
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
