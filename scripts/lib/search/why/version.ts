import type { Commit, FileDiff } from '../../git/blame.ts';
import { squeeze } from './text.ts';

/** One change to one file. */
export interface Change {
  commit?: Commit;
  /** From the root: in that change, and then any others that the file has had. */
  paths: string[];
  version: Version;
}

/** A file as a change left it, squeezed like what the agents wrote. */
export interface Version {
  /** All its lines, run together. */
  text: string;
  /** The same of the version before. */
  before: string;
  lines: Line[];
}

export interface Line {
  text: string;
  /** Where it starts in the version's text. */
  at: number;
  /** The run of changed lines that it is in, if it is new. */
  block?: Block;
}

export interface Block {
  /** The numbers of its lines, from 1. */
  added: number[];
  removed: { text: string; number: number }[];
}

export function versionOf({ lines }: FileDiff): Version {
  const version: Version = { text: '', before: '', lines: [] };
  let block: Block | undefined;
  let oldNumber = 0;
  for (const line of lines) {
    const [sign, text] = [line[0], squeeze(line.slice(1))];
    block = sign === ' ' ? undefined : (block ?? { added: [], removed: [] });
    if (sign !== '+') {
      version.before += text;
      oldNumber++;
      block?.removed.push({ text, number: oldNumber });
    }
    if (sign === '-') continue;
    version.lines.push({ text, at: version.text.length, block });
    block?.added.push(version.lines.length);
    version.text += text;
  }
  return version;
}

/** Where a change only formatted a line anew, the number that its start had before. */
export function formattedFrom({ lines }: Version, number: number): number | undefined {
  const { block, at } = lines[number - 1] ?? {};
  if (!block?.removed.length) return undefined;
  const now = block.added.map((each) => lines[each - 1]!.text).join('');
  if (!now || now !== block.removed.map(({ text }) => text).join('')) return undefined;
  let left = at! - lines[block.added[0]! - 1]!.at;
  return (block.removed.find(({ text }) => (left -= text.length) < 0) ?? block.removed.at(-1)!)
    .number;
}
