import { parseJson } from '../../system/files.ts';
import { isWithin, shortPath } from '../../system/paths.ts';
import type { Launch } from '../../tree/node.ts';
import type { WorktreeMove } from '../agent.ts';
import { configValue, withConfig, without } from './options.ts';

const ROOTS = 'sandbox_workspace_write.writable_roots';

/** A launch for a worktree. The sandbox never asks, so a folder that reaches the parent's checkout is dropped. */
export function inWorktree(
  launch: Launch,
  { paths: { from, to, text }, note }: WorktreeMove,
): Launch {
  const reachesParent = (folder = ''): boolean => {
    const reaches = !isWithin(to, folder) && (isWithin(folder, from) || isWithin(from, folder));
    if (reaches)
      note(`It may not write in ${shortPath(folder)}, as that would reach its parent's files.`);
    return reaches;
  };
  const moved = launch.options.map((option) => text(option));
  const options = without(moved, (flag, value) => flag === '--add-dir' && reachesParent(value));
  const roots = parseJson<string[]>(configValue(options, ROOTS));
  return {
    ...launch,
    options: roots
      ? withConfig(options, { [ROOTS]: roots.filter((root) => !reachesParent(root)) })
      : options,
  };
}
