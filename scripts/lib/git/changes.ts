import { git } from './run.ts';

export interface FileChange {
  path: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** A renamed file's earlier path. */
  from?: string;
  insertions: number;
  deletions: number;
  binary: boolean;
}

export interface Changes {
  files: number;
  insertions: number;
  deletions: number;
  paths: FileChange[];
}

const STATUSES: Record<string, FileChange['status']> = { A: 'added', D: 'deleted', R: 'renamed' };
/** Plumbing, so that the user's diff settings and programs play no part. */
const DIFF = ['diff-tree', '-r', '-M', '--no-ext-diff', '--no-textconv'];

/** What differs between two trees. */
export async function changesBetween(cwd: string, from: string, to: string): Promise<Changes> {
  const words = (await git(cwd, [...DIFF, '-z', '--raw', '--numstat', from, to])).split('\0');
  const paths: FileChange[] = [];
  let at = 0;
  while (words[at]?.startsWith(':')) {
    const status = STATUSES[words[at++]!.split(' ')[4]![0]!] ?? 'modified';
    const origin = status === 'renamed' && { from: words[at++]! };
    paths.push({
      path: words[at++]!,
      status,
      ...origin,
      insertions: 0,
      deletions: 0,
      binary: false,
    });
  }
  // The counts follow in the same order.
  for (const change of paths) {
    const [added, deleted] = words[at]!.split('\t');
    change.binary = added === '-';
    change.insertions = Number(added) || 0;
    change.deletions = Number(deleted) || 0;
    at += change.from ? 3 : 1;
  }
  const total = (key: 'insertions' | 'deletions'): number =>
    paths.reduce((sum, change) => sum + change[key], 0);
  return {
    files: paths.length,
    insertions: total('insertions'),
    deletions: total('deletions'),
    paths,
  };
}

export const patchBetween = (cwd: string, from: string, to: string): Promise<string> =>
  git(cwd, [...DIFF, '--patch', '--binary', from, to]);

export interface TreeEntry {
  path: string;
  /** A for added, D for deleted, else changed. */
  status: string;
  submodule: boolean;
}

/** Each path that differs between two trees, with no pairing of renames. */
export async function entriesBetween(cwd: string, from: string, to: string): Promise<TreeEntry[]> {
  const raw = await git(cwd, ['diff-tree', '-r', '-z', '--ignore-submodules=none', from, to]);
  return [...raw.matchAll(/:(\d+ \d+) \w+ \w+ (\w)\0([^\0]+)\0/g)].map(
    ([, modes, status, path]) => ({
      path: path!,
      status: status!,
      submodule: modes!.includes('160000'),
    }),
  );
}
