import { loadConfig } from '../config/load.ts';
import type { Caller } from '../conversation/caller.ts';
import { worktreeAt } from '../git/ledger.ts';
import { ownWorktree } from '../git/worktree/owner.ts';
import type { Source } from '../live/source.ts';
import { ForkmuxError, UsageError } from '../system/errors.ts';
import { isFolder, makeFolder } from '../system/files.ts';
import { userPath } from '../system/paths.ts';
import { readTree } from '../tree/file.ts';
import type { Node } from '../tree/node.ts';
import type { ForkPlan, Workspace, WorkspacePlan } from './plan.ts';
import type { ForkRequest } from './request.ts';

export async function planWorkspace(
  parts: Pick<ForkPlan, 'name' | 'source' | 'start'>,
  request: ForkRequest,
  caller: Caller,
): Promise<WorkspacePlan> {
  const { source } = parts;
  const { dir, base, worktree = base === undefined ? undefined : true } = request;
  if (base !== undefined && !worktree)
    throw new UsageError('--base makes a worktree. Drop it or --no-worktree.');
  const cwd = dir === undefined ? source.cwd : userPath(dir, caller.cwd);
  // A fork of one whose worktree has been removed gets a new one, with the files that it last had.
  const removed = isFolder(cwd) ? undefined : dir === undefined && worktreeAt(cwd);
  if (!isFolder(cwd) && !removed) throw missingFolder(cwd, source, request);
  if (removed || (worktree ?? (dir === undefined && loadConfig().worktree))) {
    const planned = await (await import('./worktree.ts')).planWorktree(parts, cwd, base);
    if (planned) return planned;
    if (removed) throw missingFolder(cwd, source, request);
    if (worktree) {
      throw new ForkmuxError(
        'not_a_repository',
        `${cwd} ${await (await import('../git/repository.ts')).whyNoProject(cwd)}, so there can be no worktree. Run git init there, name a repository with --dir, or fork without one.`,
      );
    }
  }
  return { kind: cwd === source.cwd ? 'shared' : 'folder', cwd };
}

export async function openWorkspace(
  plan: Pick<ForkPlan, 'name' | 'start' | 'workspace' | 'provider' | 'launch' | 'env'>,
): Promise<Workspace> {
  const { workspace, start } = plan;
  if (workspace.kind === 'worktree')
    return (await import('./worktree.ts')).openWorktree(plan, workspace);
  const undo = async (): Promise<void> => {};
  if (workspace.kind === 'folder') return { notes: [], undo };
  if (!start.files) return { notes: ['It shares its files with its parent.'], undo };
  return {
    briefing: `This conversation has gone back to ${start.files.label}, but the files have not: they are the parent's, as they are now. Read them again before relying on what was said of them.`,
    notice: `This fork has its parent's files as they are now, not as at ${start.files.label}. Fork with --worktree to get those.`,
    notes: [
      'It shares its files with its parent, as they are now; --worktree brings back the earlier ones.',
    ],
    undo,
  };
}

/** Before a node is reopened: brings its worktree back if that has been removed. */
export async function reviveWorkspace(cwd: string): Promise<void> {
  const worktree = isFolder(cwd) ? undefined : worktreeAt(cwd);
  if (!worktree) return;
  const { restoreWorktree } = await import('../git/worktree/create.ts');
  const { equipment } = await import('./worktree.ts');
  if (!isFolder(worktree.path)) await restoreWorktree(worktree, equipment());
  makeFolder(cwd);
}

/** What becomes of the worktrees of forks that were closed. Records that cannot be read say nothing. */
export async function worktreeNotes(closed: Pick<Node, 'id' | 'name'>[]): Promise<string[]> {
  const notes = closed.map(async ({ id, name }) => {
    const worktree = ownWorktree(readTree().tree.get(id)!);
    if (!worktree || !isFolder(worktree.path)) return [];
    return [await (await import('./worktree.ts')).worktreeNote(worktree, name)];
  });
  return (await Promise.all(notes).catch(() => [])).flat();
}

function missingFolder(cwd: string, source: Source, { dir }: ForkRequest): ForkmuxError {
  return new ForkmuxError(
    'no_folder',
    dir === undefined
      ? `The folder of conversation ${source.id}, ${cwd}, is gone. Give another with --dir.`
      : `There is no folder ${cwd}. Create it, or give another with --dir.`,
  );
}
