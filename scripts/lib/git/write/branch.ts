import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { ForkmuxError } from '../../system/errors.ts';
import { warn } from '../../system/output.ts';
import { commitNamed, emptyTree, findRepository, type Repository } from '../repository.ts';
import { git, gitFailure, tryGit } from '../run.ts';
import { editsBetween, editsIn, editTree, indexLine } from '../shadow/trees.ts';
import { mergeFavouringOurs } from '../three-way.ts';

/** Takes a ref from one commit to another, and with it the index of the folder that is on it. */
export interface BranchMove {
  root: string;
  ref: string;
  /** Absent for a ref that does not exist yet. */
  from?: string;
  to: string;
  /** For the reflog. */
  reason: string;
  /** Lines for `update-index --index-info`. */
  index: string[];
}

/** git matches each named path against every file, so past this it is quicker to look at them all. */
const MOST_NAMED = 100;

const text = v.string();

export const BRANCH_MOVE = v.object({
  root: text,
  ref: text,
  from: v.optional(text),
  to: text,
  reason: text,
  index: v.array(text),
});

/** Plans to move the branch that a folder is on. What is staged there stays staged. */
export async function planBranchMove(
  repository: Repository,
  branch: string | undefined,
  to: string,
  reason: string,
): Promise<BranchMove> {
  const { root, gitDir, head } = repository;
  const from = head ?? (await emptyTree(root));
  const [edits, staged, now] = await Promise.all([
    editsBetween(root, from, to),
    git(root, ['diff-index', '--cached', '-z', '--ignore-submodules=none', from]).then(editsIn),
    commitNamed(repository, 'HEAD'),
  ]);
  if (now !== head || existsSync(join(gitDir, 'index.lock'))) {
    throw new ForkmuxError(
      'git_busy',
      `Nothing was changed, as git is at work in ${root}. Try again once it has finished. If no git is running, remove ${join(gitDir, 'index.lock')}.`,
    );
  }
  const paths = new Set(edits.map(({ path }) => path));
  const both = staged.filter(({ path }) => paths.has(path));
  const move = { root, ref: branch ? `refs/heads/${branch}` : 'HEAD', from: head, to, reason };
  if (both.length === 0) return { ...move, index: edits.map(indexLine) };
  const [old, next] = (await git(root, ['rev-parse', `${from}^{tree}`, `${to}^{tree}`])).split(
    '\n',
  ) as [string, string];
  const index = await editTree(root, old, both);
  const { result } = await mergeFavouringOurs(root, old, next, index);
  return { ...move, index: (await editsBetween(root, index, result)).map(indexLine) };
}

/** Safe to run again. False if somebody else has moved the ref since the plan, and it stays. */
export async function moveBranch({
  root,
  ref,
  from,
  to,
  reason,
  index,
}: BranchMove): Promise<boolean> {
  const args = ['update-ref', '-m', reason, ref, to, from ?? ''];
  const outcome = await tryGit(root, args);
  const repository = await findRepository(root);
  if (outcome.status !== 0) {
    const now = repository && (await commitNamed(repository, ref));
    if (repository && now === from) throw gitFailure(root, args, outcome);
    if (now !== to) {
      warn(
        `${ref} has moved meanwhile, and stays where it is. The new files are uncommitted changes, and commit ${to} has them.`,
      );
      return false;
    }
  }
  if (index.length === 0 || repository?.head !== to) return true;
  await git(root, ['update-index', '-z', '--index-info'], { paths: index });
  if (existsSync(join(repository.gitDir, 'info/sparse-checkout')))
    await tryGit(root, ['sparse-checkout', 'reapply']);
  await refreshIndex(root, index);
  return true;
}

/** The new entries lack their files' times, so commands such as `git reset --keep` take them for edited. */
async function refreshIndex(root: string, lines: string[]): Promise<void> {
  const paths = lines.flatMap((line) => line.match(/^1\d+ [^\t]+\t(.+)/s)?.[1] ?? []);
  if (paths.length > MOST_NAMED) await tryGit(root, ['update-index', '-q', '--refresh']);
  else if (paths.length > 0)
    await tryGit(root, ['add', '--refresh', '--', ...paths.map((path) => `:(literal)${path}`)]);
}
