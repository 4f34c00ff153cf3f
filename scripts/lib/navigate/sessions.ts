import { statSync } from 'node:fs';
import { conversationsIn } from '../agents/by-folder.ts';
import type { Caller } from '../conversation/caller.ts';
import type { Provider } from '../conversation/model.ts';
import { loadLiveTree } from '../live/live-tree.ts';
import { ownSource } from '../live/source.ts';
import { ForkmuxError } from '../system/errors.ts';
import { isFolder, realPath } from '../system/files.ts';
import { userPath } from '../system/paths.ts';

export interface FolderSession {
  id: string;
  provider: Provider;
  cwd: string;
  path: string;
  /** Its name in the tree. */
  name: string | null;
  first_prompt: string | null;
  updated_at: string;
  bytes: number;
  open: boolean;
  current: boolean;
}

/** A folder's conversations, newest first. It may have been renamed or removed since. */
export async function sessions(
  { dir = '.' }: { dir?: string },
  caller: Caller,
): Promise<FolderSession[]> {
  const cwd = realPath(userPath(dir, caller.cwd));
  const liveTree = await loadLiveTree();
  const own = ownSource(liveTree, caller);
  const headers = await conversationsIn(cwd);
  if (headers.length === 0 && !isFolder(cwd))
    throw new ForkmuxError(
      'no_folder',
      `There is no folder ${cwd}, and no conversation was held there. Check the path.`,
    );
  return headers
    .map(({ id, provider, path, firstPrompt }) => {
      const { mtime, size } = statSync(path);
      return {
        id,
        provider,
        cwd,
        path,
        name: liveTree.tree.get(id)?.name ?? null,
        first_prompt: firstPrompt ?? null,
        updated_at: mtime.toISOString(),
        bytes: size,
        open: liveTree.running.some((live) => live.id === id),
        current: id === own?.id,
      };
    })
    .sort((a, b) => b.updated_at.localeCompare(a.updated_at));
}
