import { ForkmuxError, UsageError } from '../system/errors.ts';
import type { CommandSpec } from './command.ts';
import { JSON_OPTION } from './parse.ts';

/** Room for the longest prompt and its options. */
const MOST_CHARACTERS = 130_000;

interface Word {
  value: string;
  start: number;
  end: number;
  quoted: boolean;
}

/**
 * Turns what was typed after a slash command into arguments. Quotes group words, and nothing is
 * expanded. A command's free text stays exactly as typed; options may stand before or after it,
 * and all that follows `--` is text.
 */
export function splitArguments(typed: string, spec: CommandSpec): string[] {
  if (typed.length > MOST_CHARACTERS) {
    throw new ForkmuxError(
      'too_large',
      `The command is over ${MOST_CHARACTERS} characters. Put the text in a file, and name the file in the prompt.`,
    );
  }
  const words = wordsOf(typed);
  const values = (from: number, to?: number): string[] =>
    words.slice(from, to).map(({ value }) => value);
  const before = spec.arguments?.findIndex(({ text }) => text) ?? -1;
  if (before < 0) return values(0);

  let start = 0;
  for (let seen = 0; start < words.length;) {
    const length = optionLength(words, start, spec);
    if (words[start]!.value === '--' || (length === 0 && seen++ === before)) break;
    start += length || 1;
  }
  if (start >= words.length) return values(0);
  if (words[start]!.value === '--') {
    return [...values(0, start), '--', typed.slice(words[start]!.end).trim()];
  }

  const end = startOfLastOptions(words, start + 1, spec);
  refuseMistyped([words[start]!, words[end - 1]!], spec);
  const text =
    end === start + 1 ? words[start]!.value : typed.slice(words[start]!.start, words[end - 1]!.end);
  return [...values(0, start), ...values(end), '--', text];
}

/** A quote groups only from a word's start to a word's end, so `it's` needs no escaping. */
function wordsOf(typed: string): Word[] {
  const pattern = /(--[\w-]+=)?(?:"([^"]*)"|'([^']*)'|“([^“”]*)”)(?!\S)|(?:\\ |\S)+/g;
  return [...typed.matchAll(pattern)].map((match) => {
    const inner = match[2] ?? match[3] ?? match[4];
    return {
      value: inner === undefined ? match[0].replaceAll('\\ ', ' ') : (match[1] ?? '') + inner,
      start: match.index,
      end: match.index + match[0].length,
      quoted: inner !== undefined && !match[1],
    };
  });
}

const flagsOf = ({ options = [] }: CommandSpec): string[] => [
  ...[...options, JSON_OPTION].map(({ flags }) => flags),
  '--help',
];

/** As text, `--worktre` would cost a turn and give a fork that edits its parent's files. */
function refuseMistyped(words: Word[], spec: CommandSpec): void {
  const known = flagsOf(spec).map((flags) => /--[\w-]+/.exec(flags)![0]);
  for (const { value, quoted } of words) {
    if (quoted || !/^(--?|[–—])\w/.test(value) || known.includes(value)) continue;
    const typed = value.replace(/^(--?|[–—])/, '--');
    // A short name is near too many real words: --code is no --mode.
    const meant = known.find((flag) => flag === typed || (flag.length > 7 && isNear(flag, typed)));
    if (meant) {
      throw new UsageError(
        `There is no option ${value}. Did you mean ${meant}? If it is text, put -- before the text.`,
      );
    }
  }
}

/** Whether they are the same once each has lost at most one character. */
function isNear(a: string, b: string): boolean {
  const shorter = (word: string): string[] =>
    Array.from({ length: word.length + 1 }, (_, at) => word.slice(0, at) + word.slice(at + 1));
  return Math.abs(a.length - b.length) < 2 && shorter(a).some((word) => shorter(b).includes(word));
}

/** How many words the option at `at` takes up; 0 if the command has no such option. */
function optionLength(words: Word[], at: number, spec: CommandSpec): number {
  const { value, quoted } = words[at]!;
  if (quoted || !value.startsWith('-')) return 0;
  const [flag] = value.split('=');
  const flags = flagsOf(spec).find((flags) => flags.split(/[ ,]+/).includes(flag!));
  if (!flags) return 0;
  return flags.includes('<') && flag === value ? 2 : 1;
}

/** The first word from which only whole options follow. */
function startOfLastOptions(words: Word[], from: number, spec: CommandSpec): number {
  const reachesEnd = new Set([words.length]);
  let first = words.length;
  for (let at = words.length - 1; at >= from; at--) {
    const length = optionLength(words, at, spec);
    if (length > 0 && reachesEnd.has(at + length)) reachesEnd.add((first = at));
  }
  return first;
}
