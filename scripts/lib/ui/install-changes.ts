import type { Change } from '../system/owned-files.ts';
import { shortPath } from '../system/paths.ts';
import { harmless } from '../system/text.ts';
import type { Style } from './style.ts';

/** A line for each file that the installer changes, then what is left to the user. */
export function changeLines(changes: Change[], style: Style): string[] {
  const lines = changes.map(({ action, path, detail }) => {
    const paint = action === 'keep' ? style.yellow : style.green;
    const line = `${paint(action.padEnd(7))} ${harmless(shortPath(path))}`;
    return detail ? `${line} ${style.dim(`(${detail})`)}` : line;
  });
  const cures = changes.flatMap(({ cure }) => (cure ? ['', harmless(cure)] : []));
  return cures.length > 0 ? [...lines, ...cures, ''] : lines;
}
