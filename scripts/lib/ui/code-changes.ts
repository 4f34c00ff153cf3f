import type { Caller } from '../conversation/caller.ts';
import type { Changes, FileChange } from '../git/changes.ts';
import { harmless, oneLine, plural } from '../system/text.ts';
import type { Style } from './style.ts';
import { table } from './table.ts';

/** `3 files, +20 -4`. */
export const totalsOf = (changes: Changes, style: Style): string =>
  `${plural(changes.files, 'file')}, ${linesOf(changes, style)}`;

/** A line for each of the first `most` files. */
export function fileLines({ paths }: Changes, style: Style, most = 15): string[] {
  const rows = paths
    .slice(0, most)
    .map((change) => [
      `  ${change.status}`,
      oneLine(change.from ? `${change.from} -> ${change.path}` : change.path, 300),
      change.binary ? style.dim('binary') : linesOf(change, style),
    ]);
  const more = paths.length > most ? [style.dim(`  and ${paths.length - most} more`)] : [];
  return rows.length > 0 ? [table(rows), ...more] : [];
}

export function paintPatch(patch: string, style: Style): string {
  let inHunk = false;
  const paint = (line: string): string => {
    inHunk = line.startsWith('@@') || (inHunk && !line.startsWith('diff '));
    if (!inHunk) return style.bold(line);
    if (line.startsWith('@')) return style.cyan(line);
    return line.startsWith('+') ? style.green(line) : line.startsWith('-') ? style.red(line) : line;
  };
  return patch.split('\n').map(paint).join('\n');
}

const linesOf = ({ insertions, deletions }: Changes | FileChange, style: Style): string =>
  `${style.green(`+${insertions}`)} ${style.red(`-${deletions}`)}`;

/** A patch that goes to a file or to git apply must keep every character. */
export const patchText = (patch: string, { inHook }: Caller, style: Style): string =>
  paintPatch(inHook || process.stdout.isTTY ? harmless(patch) : patch, style);
