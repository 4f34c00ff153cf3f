import { fields, git, type GitPlace } from '../run.ts';
import { quoted } from './shadow.ts';

export const SUBMODULE = 0o160000;

/** A file's content and mode. */
export interface Blob {
  id: string;
  mode: number;
}

/** One path, changed. A side is absent where there is no such file. */
export interface Edit {
  path: string;
  before?: Blob;
  after?: Blob;
}

/** Each path that differs between two trees, with no pairing of renames. */
export async function editsBetween(place: GitPlace, from: string, to: string): Promise<Edit[]> {
  if (from === to) return [];
  return editsIn(await git(place, ['diff-tree', '-r', '-z', '--ignore-submodules=none', from, to]));
}

/** Reads git's raw differences. */
export function editsIn(raw: string): Edit[] {
  const blob = (mode: string, id: string): Blob | undefined =>
    Number(mode) ? { id, mode: parseInt(mode, 8) } : undefined;
  return Array.from(
    raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g),
    ([, old, mode, was, id, path]) => ({
      path: path!,
      before: blob(old!, was!),
      after: blob(mode!, id!),
    }),
  );
}

/** The tree with these edits made. It costs what they touch, where an index would cost every file. */
export async function editTree(place: GitPlace, tree: string, edits: Edit[]): Promise<string> {
  if (edits.length === 0) return tree;
  const input = [
    ...['commit refs/forkmux/scratch', 'committer forkmux <forkmux> 0 +0000', 'data 0'],
    `M 040000 ${tree} ""`,
    ...edits.flatMap(({ path, after }) => (after ? [] : `D ${quoted(path)}`)),
    ...edits.flatMap(({ path, after }) =>
      after ? `M ${treeMode(after)} ${after.id} ${quoted(path)}` : [],
    ),
    // With the reset, no ref is written.
    ...['ls ""', '', 'reset refs/forkmux/scratch', '', ''],
  ].join('\n');
  const args = ['-c', 'core.ignoreCase=false', 'fast-import', '--quiet'];
  return (await git(place, args, { input })).split(/\s/)[2]!;
}

/** The files of a tree at these paths, or below them. */
export async function blobsAt(
  place: GitPlace,
  tree: string,
  paths: string[],
): Promise<Map<string, Blob>> {
  if (paths.length === 0) return new Map();
  // A command line has its limits, and past them it is as quick to list everything.
  const asked = paths.length <= 200 ? paths : [];
  const args = ['--literal-pathspecs', 'ls-tree', '-r', '-z', '--full-tree', tree, '--', ...asked];
  const isWanted = pathTest(paths);
  return new Map(
    fields(await git(place, args)).flatMap((line) => {
      const [, mode, id, path] = line.match(/^(\d+) \w+ (\w+)\t(.*)$/s)!;
      return isWanted(path!) ? [[path!, { id: id!, mode: parseInt(mode!, 8) }]] : [];
    }),
  );
}

/** Gives a test of whether a path is one of these, or below one. An empty path is the root. */
export function pathTest(paths: string[]): (path: string) => boolean {
  const named = new Set(paths.map((path) => path.replace(/\/$/, '')));
  return (path) => {
    for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1))
      if (named.has(path.slice(0, end))) return true;
    return named.has('');
  };
}

/** As `update-index --index-info` takes an edit. */
export const indexLine = ({ path, before, after }: Edit): string =>
  after ? `${treeMode(after)} ${after.id}\t${path}` : `0 ${before!.id}\t${path}`;

export const treeMode = ({ mode }: Blob): string =>
  mode >> 12 === 0o10 ? (mode & 0o100 ? '100755' : '100644') : mode.toString(8);
