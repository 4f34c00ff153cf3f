import { createHash } from 'node:crypto';
import { withLock } from '../system/lock.ts';
import { dataPath } from '../system/paths.ts';
import { git, gitFailure, tryGit, tryInGitFolder } from './run.ts';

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

/** Undefined outside git, and where git is not installed. */
export async function findRepository(cwd: string): Promise<Repository | undefined> {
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

/** Runs `work` while no other forkmux merges, or adds or removes a worktree, there. */
export const withRepository = <T>(common: string, work: () => Promise<T>): Promise<T> =>
  withLock(dataPath('locks', repositoryKey(common)), work);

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

export const emptyTree = (cwd: string): Promise<string> => git(cwd, ['mktree']);

/** A commit that no ref names, for steps that take nothing else. It needs no identity or key. */
export function scratchCommit(cwd: string, tree: string, parent?: string): Promise<string> {
  const env = Object.fromEntries(
    ['AUTHOR_NAME', 'AUTHOR_EMAIL', 'COMMITTER_NAME', 'COMMITTER_EMAIL'].map((name) => [
      `GIT_${name}`,
      'forkmux',
    ]),
  );
  const parents = parent ? ['-p', parent] : [];
  return git(cwd, ['commit-tree', '--no-gpg-sign', '-m', 'forkmux', ...parents, tree], { env });
}
