import type { StoredEdit } from './records.ts';
import type { Line, Version } from './version.ts';

/** How well an edit fits a line. */
export interface Fit {
  /** The number of characters, in and around the line, in which edit and file agree. */
  span: number;
  /** They agree in all of the hunk. */
  isWhole: boolean;
  /** The file had this before, and now has it once more: the edit may have made the first. */
  isRepeat: boolean;
  /** The file has what they agree in only here. */
  isUnique?: boolean;
}

export type Text = Pick<StoredEdit, 'text' | 'lengths' | 'removed'>;

/** Agreement is followed no further than this, either way. */
const FAR = 200;

/** Undefined unless the edit added this line, in one piece or in several, or made it from another. */
export function fitOf(edit: Text, version: Version, line: Line): Fit | undefined {
  let best: { from: number; to: number; isWhole: boolean } | undefined;
  const { text } = edit;
  for (let at = text.indexOf(line.text); at >= 0; at = text.indexOf(line.text, at + 1)) {
    const end = at + line.text.length;
    const shift = line.at - at;
    const own = linesOver(edit, at, end);
    if (!own.isNew) continue;
    let [from, to] = [at, end];
    const [least, most] = [Math.min(own.from, at - FAR), Math.max(own.to, end + FAR)];
    while (from > Math.max(least, 0) && text[from - 1] === version.text[from - 1 + shift]) from--;
    while (to < Math.min(most, text.length) && text[to] === version.text[to + shift]) to++;
    // Else it is only part of a line of the edit's, as `x = 1` is of `x = 10`.
    if (from > own.from || to < own.to) continue;
    const isWhole = (from === 0 || text[from - 1] === '\n') && text[to] === '\n';
    if (!best || to - from > best.to - best.from) best = { from, to, isWhole };
  }
  if (!best) return undefined;
  const agreed = text.slice(best.from, best.to);
  // Much of a file's own boilerplate can agree by chance, unless the hunk is there whole.
  const shared = best.isWhole || agreed.length >= FAR ? agreed : line.text;
  const earlier = countIn(version.before, shared);
  const isRepeat = earlier > 0 && countIn(version.text, shared) > earlier;
  const isUnique = version.text.indexOf(agreed) === version.text.lastIndexOf(agreed);
  return { span: agreed.length, isWhole: best.isWhole, isRepeat, isUnique };
}

/** For an edit that names only part of a line, as `sed` does: it turns a removed line into this one. */
export function replacementFit(edit: Text, line: Line): Fit | undefined {
  const olds = line.block?.removed.map(({ text }) => text) ?? [];
  if (olds.length === 0 || edit.removed === '[]') return undefined;
  for (const added of addedBy(edit).filter((text) => line.text.includes(text))) {
    for (const removed of JSON.parse(edit.removed) as string[]) {
      const had = olds.filter((old) => old.includes(removed));
      const isExact = had.some((old) => replacedIn(old, removed, added).includes(line.text));
      if (isExact) return { span: line.text.length, isWhole: true, isRepeat: false };
      if (had.some((old) => !old.includes(added)))
        return {
          span: Math.min(added.length + removed.length, line.text.length),
          isWhole: false,
          isRepeat: false,
        };
    }
  }
  return undefined;
}

/** What a text can become: with every occurrence replaced, or just one. */
function replacedIn(text: string, old: string, now: string): string[] {
  const parts = text.split(old);
  const once = (at: number): string =>
    parts.slice(0, at).join(old) + now + parts.slice(at).join(old);
  return [parts.join(now), ...parts.slice(1, 9).map((_, at) => once(at + 1))];
}

const starts = new WeakMap<Text, { at: number; isNew: boolean }[]>();

/** Where each of an edit's lines starts, and then where the last one ends. */
function startsOf(edit: Text): { at: number; isNew: boolean }[] {
  if (!starts.has(edit)) {
    let at = 0;
    const lines = [...(JSON.parse(edit.lengths) as number[]), 0].map((length) => ({
      at: (at += Math.abs(length)) - Math.abs(length),
      isNew: length > 0,
    }));
    starts.set(edit, lines);
  }
  return starts.get(edit)!;
}

/** The lines of an edit that a stretch of its text lies in. */
function linesOver(
  edit: Text,
  from: number,
  to: number,
): { from: number; to: number; isNew: boolean } {
  const lines = startsOf(edit);
  const first = lines.findIndex(({ at }) => at > from) - 1;
  let last = first;
  while (lines[last]!.at < to) last++;
  const isNew = lines.slice(first, last).some((line) => line.isNew);
  return { from: lines[first]!.at, to: lines[last]!.at, isNew };
}

const addedBy = (edit: Text): string[] =>
  startsOf(edit).flatMap(({ at, isNew }, index, all) =>
    isNew ? edit.text.slice(at, all[index + 1]!.at) : [],
  );

export const countIn = (text: string, part: string): number => text.split(part).length - 1;
