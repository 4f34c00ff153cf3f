import { join, relative, resolve } from 'node:path';
import { agentOf, AGENTS } from '../agents/registry.ts';
import { loadConfig } from '../config/load.ts';
import { type Worktree, worktreeAt } from '../git/ledger.ts';
import { commitNamed, findRepository, type Repository } from '../git/repository.ts';
import { type Files, unseenFor } from '../git/shadow/files.ts';
import { filesOf, repositoryOf, sideAt } from '../git/sides.ts';
import { firstSummary } from '../git/work/summary.ts';
import {
  abandonWorktree,
  createWorktree,
  type EarlierFiles,
  placeFor,
} from '../git/worktree/create.ts';
import type { Equipment } from '../git/worktree/equip.ts';
import { mappedVariables, pathMap } from '../git/worktree/paths.ts';
import { contentsOf } from '../git/worktree/removal.ts';
import { overtakenNote } from '../resolve/point.ts';
import { ForkmuxError } from '../system/errors.ts';
import { isFolder, makeFolder } from '../system/files.ts';
import { shortPath } from '../system/paths.ts';
import { harmless, listOf, oneLine, plural } from '../system/text.ts';
import type { Launch } from '../tree/node.ts';
import type { ForkPlan, Workspace, WorktreePlan } from './plan.ts';

/** Undefined outside git. */
export async function planWorktree(
  { name, start }: Pick<ForkPlan, 'name' | 'start'>,
  cwd: string,
  base?: string,
): Promise<WorktreePlan | undefined> {
  const removed = isFolder(cwd) ? undefined : worktreeAt(cwd);
  const repository = await (removed ? repositoryOf(removed) : findRepository(cwd));
  if (!repository) return undefined;

  const side = removed && !isFolder(removed.path) ? await sideAt(removed.path) : undefined;
  const files =
    (base === undefined ? start.files : await filesOfRef(repository, base)) ??
    (side && {
      ...(await filesOf(side)),
      root: side.root,
      head: side.head,
      created_at: new Date().toISOString(),
    });
  const place = await placeFor(repository, name);
  const subfolder = removed ? relative(removed.path, cwd) : repository.subfolder;
  return {
    kind: 'worktree',
    cwd: resolve(place.path, subfolder),
    ...place,
    repository,
    files,
    base,
  };
}

async function filesOfRef(repository: Repository, ref: string): Promise<EarlierFiles> {
  const { root, common } = repository;
  const head = await commitNamed(repository, ref);
  if (head) return { root, common, tree: head, head, created_at: new Date().toISOString() };
  throw new ForkmuxError(
    'unknown_ref',
    `${shortPath(root)} has no branch, tag or commit "${oneLine(ref)}". git branch --all lists the branches.`,
  );
}

export function equipment(): Equipment {
  const agents = Object.values(AGENTS);
  return {
    setup: loadConfig().worktreeSetup,
    projectFiles: agents.flatMap(({ projectFiles = [] }) => projectFiles),
    instructionFiles: agents.flatMap(({ instructionFiles = [] }) => instructionFiles),
  };
}

/** A dry run has no worktree to look into, and takes every path to have a counterpart. */
export async function launchIn(
  { provider, launch }: Pick<ForkPlan, 'provider' | 'launch'>,
  { cwd, path, repository }: WorktreePlan,
  paths = pathMap(repository.root, path, () => true),
  note: (text: string) => void = () => {},
): Promise<Launch> {
  const parentCwd = resolve(repository.root, repository.subfolder);
  const moved = await agentOf(provider).inWorktree?.(launch, { paths, cwd, parentCwd, note });
  return moved ?? { ...launch, options: launch.options.map((option) => paths.text(option)) };
}

export async function openWorktree(
  plan: Pick<ForkPlan, 'name' | 'start' | 'provider' | 'launch' | 'env'>,
  workspace: WorktreePlan,
): Promise<Workspace> {
  const { name, start } = plan;
  const { cwd, path, branch, repository, files, base } = workspace;
  const request = { name, path, branch, base, from: files, ...equipment() };
  const { leftOut, ...worktree } = await createWorktree(repository, request);
  makeFolder(cwd);
  const paths = pathMap(repository.root, path);
  const remarks: string[] = [];
  const launch = await launchIn(plan, workspace, paths, (text) => remarks.push(text));
  const env = mappedVariables(plan.env, paths);
  const stayed = listOf([...paths.stayed].map(shortPath));
  if (stayed)
    remarks.push(
      `These have no counterpart in the worktree, so its options and variables still name the parent's: ${stayed}`,
    );

  const parent = files?.root ?? repository.root;
  const origin = base
    ? [`Its files are those of ${base}.`]
    : start.files
      ? [`Its files are those of ${start.files.label}.`, ...overtakenNote(start.files)]
      : start.turn === undefined
        ? []
        : ['No checkpoint holds the files of that turn, so it has them as they are now.'];
  const large =
    !base && start.files?.notes
      ? unseenFor(start.files as Files, 'large').filter((each) => !leftOut.includes(each))
      : [];
  return {
    briefing: `This fork has its own git worktree, ${path}, on the branch ${branch}, with ${base ? `the files of ${base}, not those of the conversation so far` : "a copy of the parent's files"}. Work only there; your working directory is ${cwd}. Paths under ${parent} in the conversation so far name the parent's files, which you must not change: ${join(parent, 'x')} is now ${join(path, 'x')}.`,
    notes: [
      `It works in ${shortPath(cwd)}, on branch ${branch}.`,
      ...origin,
      ...(large.length > 0
        ? [`Too large for a checkpoint, so as they are now: ${listOf(large)}`]
        : []),
      ...(leftOut.length > 0 ? [`Not copied: ${listOf(leftOut)}`] : []),
      ...remarks,
    ].map(harmless),
    launch,
    env,
    work: await firstSummary(repository, path),
    undo: () => abandonWorktree(worktree),
  };
}

export async function worktreeNote(worktree: Worktree, name: string): Promise<string> {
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
