import { pathsOf } from '../git/changes.ts';
import { cachePath } from '../system/paths.ts';
import { listOf, oneLine, plural } from '../system/text.ts';
import type { Bisected } from './bisect.ts';

/** Where the result of a conversation's last slash command waits. */
export const lastBisectPath = (id: string): string => cachePath('bisect', encodeURIComponent(id));

function headlineOf({ outcome, turn, prompt, runs }: Bisected): string {
  const after = `(${plural(runs, 'run')})`;
  return {
    found: `Turn ${turn} broke the check ${after}: ${oneLine(prompt ?? '', 200)}`,
    passes: 'The check passes now, so there is nothing to find.',
    failed_from_start: `The check failed from the start ${after}.`,
    between_turns: `No turn broke the check: edits between turns did ${after}.`,
  }[outcome];
}

/** `prefix` comes before a command's name where the user is, and `from` after its arguments. */
export function reportOf(bisected: Bisected, prefix: string, from = ''): string[] {
  const { changes, output, notes, last_good: point } = bisected;
  return [
    headlineOf(bisected),
    ...(changes ? [`It changed: ${listOf(pathsOf(changes))}`] : []),
    ...output
      .split('\n')
      .filter(Boolean)
      .slice(-5)
      .map((line) => `  check: ${oneLine(line, 200)}`),
    ...notes,
    ...(point === null
      ? []
      : [
          `Put the files back to just before it: ${prefix}rewind ${point}${from}`,
          `Or fork from there: ${prefix}that retry --at ${point} --worktree${from}`,
        ]),
  ];
}
