import { loadConfig } from '../config/load.ts';
import { folderTest, shortPath } from '../system/paths.ts';
import { nearestFolder } from './disk.ts';
import { worktreeAt } from './ledger.ts';
import { findRepository, type Repository, whyNoProject } from './repository.ts';

/** Whoever turned automatic snapshots off wants no checkpoints either, unless they say so. */
export function areCheckpointsOn(): boolean {
  const { checkpoints, autoSnapshot } = loadConfig();
  return checkpoints.enabled ?? autoSnapshot !== false;
}

/** A worktree of ours counts as the project that it came from. */
export function isExcluded(cwd: string): boolean {
  const { exclude } = loadConfig().checkpoints;
  if (exclude.length === 0) return false;
  const origin = worktreeAt(cwd)?.origin;
  return (
    exclude.some((folder) => folderTest(folder)(cwd)) ||
    (origin !== undefined && isExcluded(origin))
  );
}

export const hasCheckpoints = (cwd: string): boolean => areCheckpointsOn() && !isExcluded(cwd);

/** The agent may have deleted the very folder that it is in. */
export const projectAt = (cwd: string): Promise<Repository | undefined> =>
  findRepository(nearestFolder(cwd));

/** Why no files are recorded in a folder. Undefined where they are. */
export async function whyNoCheckpoints(cwd: string): Promise<string | undefined> {
  if (!(await projectAt(cwd))) {
    if (nearestFolder(cwd) !== cwd)
      return `${shortPath(cwd)} is gone, and checkpoints go by a project's path. If it was moved, move it back to use them.`;
    return `${shortPath(cwd)} ${await whyNoProject(nearestFolder(cwd))}. The conversation can be forked from any turn, but no files are recorded. Run git init in the project to have them.`;
  }
  if (!areCheckpointsOn())
    return 'Checkpoints are off. forkmux config set checkpoints.enabled true turns them on.';
  return isExcluded(cwd)
    ? `The setting checkpoints.exclude turns checkpoints off in ${shortPath(cwd)}.`
    : undefined;
}
