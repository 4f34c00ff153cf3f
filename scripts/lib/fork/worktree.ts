import { join, relative, resolve } from 'node:path';
import { loadConfig } from '../config/load.ts';
import { type Worktree, worktreeAt } from '../git/ledger.ts';
import { findRepository } from '../git/repository.ts';
import { type Files, unseenFor } from '../git/shadow/files.ts';
import { filesOf, repositoryOf, sideAt } from '../git/sides.ts';
import { abandonWorktree, createWorktree, placeFor } from '../git/worktree/create.ts';
import { contentsOf } from '../git/worktree/removal.ts';
import { overtakenNote } from '../resolve/point.ts';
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

  const side = removed && !isFolder(removed.path) ? await sideAt(removed.path) : undefined;
  const files =
    start.files ??
    (side && {
      ...(await filesOf(side)),
      root: side.root,
      head: removed!.head,
      created_at: new Date().toISOString(),
    });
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
  const origin = start.files
    ? [`Its files are those of ${start.files.label}.`, ...overtakenNote(start.files)]
    : start.turn === undefined
      ? []
      : ['No checkpoint holds the files of that turn, so it has them as they are now.'];
  const large = start.files?.notes
    ? unseenFor(start.files as Files, 'large').filter((each) => !leftOut.includes(each))
    : [];
  return {
    briefing: `This fork has its own git worktree, ${path}, on the branch ${branch}, with a copy of the parent's files. Work only there; your working directory is ${cwd}. Paths under ${parent} in the conversation so far name the parent's files, which you must not change: ${join(parent, 'x')} is now ${join(path, 'x')}.`,
    notes: [
      `It works in ${shortPath(cwd)}, on branch ${branch}.`,
      ...origin,
      ...(large.length > 0
        ? [`Too large for a checkpoint, so as they are now: ${listOf(large)}`]
        : []),
      ...(leftOut.length > 0 ? [`Not copied: ${listOf(leftOut)}`] : []),
    ].map(harmless),
    undo: () => abandonWorktree(worktree),
  };
}

export async function worktreeNote(worktree: Worktree): Promise<string> {
  const { name } = worktree;
  const { unmerged, ignored } = await contentsOf(worktree);
  if (unmerged.length === 0)
    return `The worktree of ${name} holds nothing unmerged. forkmux gc removes it.`;
  const results = ignored.flatMap(({ named }) => named);
  return [
    `${name} has ${plural(unmerged.length, 'unmerged file')}, kept in ${shortPath(worktree.path)}.`,
    ...(unmerged.length > results.length ? [`forkmux merge ${name} brings its work here.`] : []),
    ...(results.length > 0 ? [`No merge brings what git ignores: ${listOf(results)}`] : []),
  ].join(' ');
}
