import { join, relative, resolve } from 'node:path';
import { loadConfig } from '../config/load.ts';
import { readLedger, tipOf, type Worktree, worktreeAt } from '../git/ledger.ts';
import { contentsOf } from '../git/removal.ts';
import { findRepository } from '../git/repository.ts';
import { abandonWorktree, createWorktree, placeFor, repositoryOf } from '../git/worktree.ts';
import { isFolder, makeFolder } from '../system/files.ts';
import { shortPath } from '../system/paths.ts';
import { harmless, listOf, plural } from '../system/text.ts';
import type { ForkPlan, Workspace, WorktreePlan } from './plan.ts';

/** Undefined outside git. */
export async function planWorktree(
  { name, start }: Pick<ForkPlan, 'name' | 'start'>,
  cwd: string,
): Promise<WorktreePlan | undefined> {
  const removed = isFolder(cwd) ? undefined : worktreeAt(cwd);
  const repository = await (removed ? repositoryOf(removed) : findRepository(cwd));
  if (!repository) return undefined;

  const { snapshot } = start;
  const last = removed && !isFolder(removed.path) ? tipOf(readLedger(), removed.path) : undefined;
  const files = snapshot?.files
    ? { ...snapshot.files, created_at: snapshot.created_at }
    : last && {
        root: removed!.path,
        head: removed!.head,
        tree: last.tree,
        created_at: last.created_at,
      };
  const place = await placeFor(repository, name);
  const subfolder = removed ? relative(removed.path, cwd) : repository.subfolder;
  return { kind: 'worktree', cwd: resolve(place.path, subfolder), ...place, repository, files };
}

export async function openWorktree(
  { name, start }: Pick<ForkPlan, 'name' | 'start'>,
  { cwd, path, branch, repository, files }: WorktreePlan,
): Promise<Workspace> {
  const setup = loadConfig().worktreeSetup;
  const { leftOut, ...worktree } = await createWorktree(repository, {
    name,
    path,
    branch,
    setup,
    from: files,
  });
  makeFolder(cwd);

  const parent = files?.root ?? repository.root;
  const missing = start.snapshot?.files?.left_out ?? leftOut;
  const origin = start.snapshot?.files
    ? `Its files are those of snapshot ${start.snapshot.name}.`
    : start.turn !== undefined &&
      'No snapshot holds the files of that turn, so it has them as they are now.';
  return {
    briefing: `This fork has its own git worktree, ${path}, on the branch ${branch}, with a copy of the parent's files. Work only there; your working directory is ${cwd}. Paths under ${parent} in the conversation so far name the parent's files, which you must not change: ${join(parent, 'x')} is now ${join(path, 'x')}.`,
    notes: [
      `It works in ${shortPath(cwd)}, on branch ${branch}.`,
      ...(origin ? [origin] : []),
      ...(missing.length > 0 ? [`Not copied: ${listOf(missing)}`] : []),
    ].map(harmless),
    undo: () => abandonWorktree(worktree),
  };
}

export async function worktreeNote(worktree: Worktree): Promise<string> {
  const { name } = worktree;
  const { unmerged } = await contentsOf(worktree);
  return unmerged.length > 0
    ? `${name} has ${plural(unmerged.length, 'unmerged file')}, kept in ${shortPath(worktree.path)}. forkmux merge ${name} brings its work here.`
    : `The worktree of ${name} holds nothing unmerged. forkmux gc removes it.`;
}
