import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin } from '../../system/paths.ts';
import type { Repository } from '../repository.ts';
import { fields, git, tryGit } from '../run.ts';
import { type Edit, editsIn } from '../shadow/trees.ts';

export interface Commit {
  id: string;
  tree: string;
  parent: string | undefined;
  /** As git's variables take them. */
  author: Person;
  committer: Person;
  message: string;
  edits: Edit[];
}

type Person = Record<'NAME' | 'EMAIL' | 'DATE', string>;

const FORMAT = ['H', 'T', 'P', 'an', 'ae', 'ad', 'cn', 'ce', 'cd', 'B'];
const LOG = [
  'log',
  '-z',
  '--raw',
  '--root',
  '--no-abbrev',
  '--no-renames',
  '--no-merges',
  '--no-color',
];
const PLAIN = [
  '--no-show-signature',
  '--no-notes',
  '--no-follow',
  '--no-relative',
  '--ignore-submodules=none',
];

/** The commits of `head` that none of the others has, oldest first and without merges. */
export async function commitsOf(
  root: string,
  head: string | undefined,
  others: (string | undefined)[],
  paths: string[] = [],
): Promise<Commit[]> {
  if (!head || others.includes(head)) return [];
  // No path or message has two NULs in a row before this mark.
  const format = `--format=%x00%x00commit${FORMAT.map((field) => `%x00%${field}`).join('')}%x00`;
  const range = [
    '--ignore-missing',
    head,
    ...others.flatMap((other) => (other ? `^${other}` : [])),
  ];
  const order = ['--reverse', '--topo-order', '--date=raw', '--encoding=UTF-8'];
  const args = [
    '--literal-pathspecs',
    ...LOG,
    ...PLAIN,
    ...order,
    format,
    ...range,
    '--',
    ...paths,
  ];
  return `${await git(root, args)}\0`
    .split('\0\0commit\0')
    .slice(1)
    .map((entry) => {
      const parts = entry.split('\0');
      const person = (at: number): Person => ({
        NAME: parts[at]!,
        EMAIL: parts[at + 1]!,
        DATE: parts[at + 2]!,
      });
      return {
        ...{ id: parts[0]!, tree: parts[1]!, parent: parts[2] || undefined, message: parts[9]! },
        ...{ author: person(3), committer: person(6) },
        edits: editsIn(parts.slice(10).join('\0')),
      };
    });
}

/** The newest commit that `head` shares with any of the others. */
export async function mergeBase(
  root: string,
  head: string | undefined,
  ...others: (string | undefined)[]
): Promise<string | undefined> {
  const given = [...new Set(others.filter((other) => other !== undefined))];
  if (!head || given.length === 0) return undefined;
  if (given.includes(head)) return head;
  return (await tryGit(root, ['merge-base', head, ...given])).output || undefined;
}

/** Undefined where HEAD is detached. */
export async function branchOf({ root }: Repository): Promise<string | undefined> {
  return (
    (await tryGit(root, ['symbolic-ref', '--quiet', 'HEAD'])).output.replace(
      /^refs\/heads\//,
      '',
    ) || undefined
  );
}

const UNDER_WAY = {
  'rebase-merge': 'a rebase',
  'rebase-apply': 'a rebase',
  MERGE_HEAD: 'a merge',
  CHERRY_PICK_HEAD: 'a cherry-pick',
  REVERT_HEAD: 'a revert',
  BISECT_START: 'a git bisect',
};

/** What git is in the middle of there, in which case the files are nobody's work. */
export async function unfinishedIn({ root, gitDir }: Repository): Promise<string | undefined> {
  const found = Object.entries(UNDER_WAY).find(([name]) => existsSync(join(gitDir, name)));
  return (
    found?.[1] ??
    ((await git(root, ['ls-files', '--unmerged'])) ? 'resolving conflicts' : undefined)
  );
}

/** The paths in the stashes that were made on a folder's branch. All worktrees share one list. */
export async function stashedIn(
  repository: Repository,
  branch?: string,
  since = 0,
): Promise<string[]> {
  const { root, common } = repository;
  if (!['logs/refs/stash', 'reftable'].some((path) => existsSync(join(common, path)))) return [];
  const [{ output }, current] = await Promise.all([
    tryGit(root, [
      'log',
      '--no-show-signature',
      '--walk-reflogs',
      '--format=%H %ct %P %s',
      'refs/stash',
      '--',
    ]),
    branchOf(repository),
  ]);
  const paths: string[] = [];
  for (const [, id, time, parents, on] of output.matchAll(
    /^(\w+) (\d+) ([\da-f ]+) (?:WIP on|On) (.+?): /gm,
  )) {
    if (![branch, current ?? '(no branch)'].includes(on) || Number(time) < Math.floor(since / 1000))
      continue;
    const [head, , untracked] = parents!.split(' ');
    paths.push(...fields(await git(root, ['diff-tree', '-r', '-z', '--name-only', head!, id!])));
    if (untracked)
      paths.push(...fields(await git(root, ['ls-tree', '-r', '-z', '--name-only', untracked])));
  }
  return paths;
}

/** A branch that stands in the way of a new one of this name. */
export async function rivalBranch({ root }: Repository, name: string): Promise<string | undefined> {
  const branches = (
    await git(root, ['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads/'])
  ).split('\n');
  return branches.find((other) => other && (isWithin(other, name) || isWithin(name, other)));
}

/** Where a new branch would be pushed. */
export async function remoteOf({ root }: Repository): Promise<string> {
  const remotes = (await git(root, ['remote'])).split('\n').filter(Boolean);
  const chosen = (await tryGit(root, ['config', 'remote.pushDefault'])).output;
  return chosen || (remotes.includes('origin') ? 'origin' : (remotes[0] ?? 'origin'));
}

export async function countAhead(
  root: string,
  head: string | undefined,
  other: string | undefined,
): Promise<number> {
  if (!head || head === other) return 0;
  return Number(await git(root, ['rev-list', '--count', head, ...(other ? [`^${other}`] : [])]));
}

/** The commit that a branch is at, unless a worktree has it checked out. */
export async function idleBranchTip(
  { root }: Repository,
  name: string,
): Promise<string | undefined> {
  const format = '--format=%(objectname) %(worktreepath)';
  return /^(\w+) $/.exec(await git(root, ['for-each-ref', format, `refs/heads/${name}`]))?.[1];
}
