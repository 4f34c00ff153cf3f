/**
 * What is known of each fork's work, in small files that `queue` reads without running git or opening
 * a transcript. They are a cache: workers write them as turns end.
 */
import { rmSync, statSync } from 'node:fs';
import { bestEffort } from '../system/errors.ts';
import { namesIn, parseJson, readText, replaceFile } from '../system/files.ts';
import { cachePath } from '../system/paths.ts';
import { oneLine } from '../system/text.ts';
import type { Node } from './node.ts';

export interface Facts {
  /** The start of its first prompt. */
  task: string;
  work: {
    common: string;
    /** Its files, as a tree. */
    tree: string;
    changes: { files: number; insertions: number; deletions: number };
    /** The paths of its work that its parent lacks. */
    unmerged: string[];
    merged: boolean;
    behind: { commits: number; files: number };
    /** When each file that would show this to be out of date was last written. */
    stamps: Record<string, number>;
  };
  check: { state: 'passed' | 'failed' | 'timed_out'; tree?: string };
}

type Fork = Pick<Node, 'id' | 'earlier_ids'>;

// A node takes a new id at /clear.
const fileOf = ({ id, earlier_ids }: Fork, kind: keyof Facts): string =>
  `${encodeURIComponent(earlier_ids?.[0] ?? id)}.${kind}`;

export const noteFact = <Kind extends keyof Facts>(
  fork: Fork,
  kind: Kind,
  fact: Facts[Kind],
): void =>
  void bestEffort(() => replaceFile(cachePath('forks', fileOf(fork, kind)), JSON.stringify(fact)));

export const dropFact = (fork: Fork, kind: keyof Facts): void =>
  rmSync(cachePath('forks', fileOf(fork, kind)), { force: true });

export const noteTask = (fork: Fork, prompt: string): void =>
  noteFact(fork, 'task', oneLine(prompt.trim().split('\n', 1)[0]!, 200));

/** Gives a reader that opens only the files that are there. */
export function factReader(): (fork: Fork) => Partial<Facts> {
  const folder = cachePath('forks');
  const names = new Set(bestEffort(() => namesIn(folder)));
  const read = <T>(name: string): T | undefined =>
    names.has(name) ? parseJson<T>(readText(`${folder}/${name}`)) : undefined;
  return (fork) =>
    names.size === 0
      ? {}
      : {
          task: read(fileOf(fork, 'task')),
          work: read(fileOf(fork, 'work')),
          check: read(fileOf(fork, 'check')),
        };
}

export const stampOf = (path: string): number =>
  bestEffort(() => statSync(path, { throwIfNoEntry: false })?.mtimeMs) ?? 0;

export const isOutOfDate = ({ stamps }: Facts['work']): boolean =>
  Object.entries(stamps).some(([path, stamp]) => stampOf(path) !== stamp);
