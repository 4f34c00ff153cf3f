import { existsSync } from 'node:fs';
import { parseJson } from '../system/files.ts';
import { processes, splitCommandLine } from '../system/processes.ts';
import { linesFromEnd } from './jsonl/tail.ts';

/** A client's list of all that it was asked, and how to read a line of it. */
export interface PromptHistory<Line> {
  path: string;
  read(line: Line): { text?: string; ms: number };
}

/**
 * A client's arguments. Where `ps` has joined them, its first prompt would pass for options and their
 * values. The client has written that prompt down, so it is taken out.
 */
export function commandLineOf<Line>(
  pid: number,
  history: PromptHistory<Line>,
): string[] | undefined {
  const argv = processes.argv(pid);
  if (!argv || !processes.joinsWords || !existsSync(history.path)) return argv;
  const line = argv.join(' ');
  const started = Date.parse(`${processes.info(pid)?.start} UTC`) - 2000;
  let rest = line;
  for (const entry of linesFromEnd(history.path)) {
    const { text, ms } = history.read(parseJson<Line>(entry) ?? ({} as Line));
    if (ms < started) break;
    const without = withoutPrompt(line, text?.trim() ?? '');
    if (without.length < rest.length) rest = without;
  }
  return splitCommandLine(rest);
}

/** A single word is left, as it may be an option's value. So is what starts as an option does. */
function withoutPrompt(line: string, prompt: string): string {
  const at = /^[^-].*\s/s.test(prompt) ? line.lastIndexOf(` ${prompt}`) : -1;
  const after = line.slice(at + prompt.length + 1);
  return at > 0 && /^\s*$|^\s+-/.test(after) ? line.slice(0, at) + after : line;
}
