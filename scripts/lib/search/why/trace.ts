import { join } from 'node:path';
import {
  blame,
  fileAfter,
  filesChangedBy,
  type LineRange,
  noSuchLine,
  type Origin,
} from '../../git/blame.ts';
import { ForkmuxError } from '../../system/errors.ts';
import { readText } from '../../system/files.ts';
import { oneLine } from '../../system/text.ts';
import { mapInBatches } from '../../system/wait.ts';
import type { Target } from './target.ts';
import { type Change, formattedFrom, versionOf } from './version.ts';

/** A change, and the lines that come from it: where they were asked about, and their numbers there. */
export interface Traced extends Change {
  lines: { path: string; line: number; there: number }[];
}

/** The changes that brought the lines of a target, looking through those that only formatted them. */
export async function trace(target: Target): Promise<Traced[]> {
  const { root, checkout, commit } = target;
  if (commit) {
    return (await filesChangedBy(root, commit, true)).map((diff) => {
      const { path } = diff;
      const version = versionOf(diff);
      const lines = version.lines.flatMap(({ block }, at) =>
        block ? { path, line: at + 1, there: at + 1 } : [],
      );
      return { commit, paths: [path], version, lines };
    });
  }
  const { path, range, rev } = target;
  const origins = (checkout && (await blame(root, path, { rev, ranges: range && [range] }))) ?? [
    uncommitted(target),
  ];
  return (await mapInBatches(origins, (origin) => follow(root, path, origin))).flat();
}

async function follow(root: string, path: string, origin: Origin): Promise<Traced[]> {
  const { commit, previous } = origin;
  const version = versionOf(await fileAfter(root, origin));
  const paths = [...new Set([origin.path, previous?.path ?? path, path])];
  const own: Traced = { commit, paths, version, lines: [] };
  const older = new Map<number, number>();
  for (const [line, there] of origin.lines) {
    const before = formattedFrom(version, there);
    if (before) older.set(line, before);
    else own.lines.push({ path, line, there });
  }
  if (older.size === 0) return [own];

  const numbers = [...older.values()].sort((a, b) => a - b);
  const ranges: LineRange[] = [[numbers[0]!, numbers.at(-1)!]];
  const traced = [own];
  for (const each of (await blame(root, previous!.path, { rev: previous!.hash, ranges })) ?? []) {
    const lines = [...older].filter(([, before]) => each.lines.has(before));
    if (lines.length === 0) continue;
    const renumbered = new Map(lines.map(([line, before]) => [line, each.lines.get(before)!]));
    traced.push(...(await follow(root, path, { ...each, lines: renumbered })));
  }
  return traced;
}

function uncommitted({ root, path, range, rev }: Target & { commit?: undefined }): Origin {
  if (rev)
    throw new ForkmuxError(
      'no_file',
      `${rev.slice(0, 12)} has no file ${oneLine(path)}. Give its path in that commit.`,
    );
  const count = readText(join(root, path))!.match(/[^\n]*\n|[^\n]+/g)?.length ?? 0;
  const [first, last] = range ?? [1, count];
  if (range && first > count) throw noSuchLine(path, count);
  const numbers = Array.from({ length: Math.min(last, count) - first + 1 }, (_, at) => first + at);
  return { path, lines: new Map(numbers.map((number) => [number, number])) };
}
