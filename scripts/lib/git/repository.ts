import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { realPath } from '../system/files.ts';
import { isWithin } from '../system/paths.ts';
import { git, gitFailure, type GitPlace, tryGit, tryInGitFolder } from './run.ts';

/** One working folder of a git repository. */
export interface Repository {
  root: string;
  /** The git folder that all its worktrees share, which identifies the repository. */
  common: string;
  gitDir: string;
  /** The folder that was asked about, from the root: empty, or ending in a slash. */
  subfolder: string;
  /** Undefined before the first commit. */
  head: string | undefined;
}

const REV_PARSE = ['rev-parse', '--path-format=absolute'];
const PATHS = ['--show-toplevel', '--git-common-dir', '--git-dir', '--show-prefix'];
const OUTSIDE = /not a git repository \(or any|must be run in a work tree|cannot change to/;

/**
 * Undefined outside git, and where git is not installed. A repository that holds the home folder,
 * as one for dotfiles does, is no project: its untracked files are all that the user has.
 */
export async function findRepository(cwd: string): Promise<Repository | undefined> {
  const found = await enclosingRepository(cwd);
  return found && !holdsHome(found.root) ? found : undefined;
}

/** Why `findRepository` finds none, to follow a folder's name in a sentence. */
export async function whyNoProject(cwd: string): Promise<string> {
  return (await enclosingRepository(cwd))
    ? 'is in no git repository but that of your home folder, which is never a project'
    : 'is not in a git repository';
}

const holdsHome = (root: string): boolean => root === '/' || isWithin(root, realPath(homedir()));

async function enclosingRepository(cwd: string): Promise<Repository | undefined> {
  const args = [...REV_PARSE, ...PATHS, '--quiet', '--verify', 'HEAD'];
  const outcome = await tryGit(cwd, args);
  if (outcome.status === 127 || OUTSIDE.test(outcome.errors)) return undefined;
  const lines = outcome.output.split('\n');
  const head = outcome.status === 0 ? lines.pop() : undefined;
  // rev-parse has no -z, so paths that hold a line break can only be asked for one at a time.
  const [root, common, gitDir, subfolder = ''] =
    lines.length > PATHS.length
      ? await Promise.all(PATHS.map((path) => git(cwd, [...REV_PARSE, path])))
      : lines;
  if (!root || !common || !gitDir) throw gitFailure(cwd, args, outcome);
  return { root, common, gitDir, subfolder, head };
}

/** A short name for the repository that no other shares. */
export const repositoryKey = (common: string): string =>
  createHash('sha256').update(common).digest('hex').slice(0, 8);

/**
 * Keeps a tree from git's clean-up. The ref names the tree itself: one to a commit would show in
 * `git log --all`.
 */
export async function pin(common: string, id: string, tree: string): Promise<void> {
  await git(common, ['--git-dir=.', 'update-ref', `refs/forkmux/${id}`, tree]);
}

/** The repository may be gone, and its refs with it. */
export async function unpin(common: string, ids: string[]): Promise<void> {
  const paths = ids.flatMap((id) => [`delete refs/forkmux/${id}`, '']);
  if (ids.length > 0) await tryInGitFolder(common, ['update-ref', '-z', '--stdin'], { paths });
}

export async function hasObject(cwd: string, name: string): Promise<boolean> {
  return (await tryGit(cwd, ['cat-file', '-e', name])).status === 0;
}

export const emptyTree = (place: GitPlace): Promise<string> => git(place, ['mktree']);

/** A commit that no ref names, for steps that take nothing else. It needs no identity or key. */
export function scratchCommit(place: GitPlace, tree: string, parent?: string): Promise<string> {
  const env = Object.fromEntries(
    ['AUTHOR_NAME', 'AUTHOR_EMAIL', 'COMMITTER_NAME', 'COMMITTER_EMAIL'].map((name) => [
      `GIT_${name}`,
      'forkmux',
    ]),
  );
  const parents = parent ? ['-p', parent] : [];
  return git(place, ['commit-tree', '--no-gpg-sign', '-m', 'forkmux', ...parents, tree], { env });
}

export const isBranchName = async (name: string): Promise<boolean> =>
  !/^(-|HEAD$)/.test(name) &&
  (await tryGit('/', ['check-ref-format', `refs/heads/${name}`])).status === 0;

/** The commit that a ref of the user's names. */
export async function commitNamed({ root }: Repository, ref: string): Promise<string | undefined> {
  const args = ['rev-parse', '--quiet', '--verify', '--end-of-options', `${ref}^{commit}`];
  return (await tryGit(root, args)).output || undefined;
}
