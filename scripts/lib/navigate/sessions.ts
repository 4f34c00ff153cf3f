import { statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { conversationsIn } from '../agents/by-folder.ts';
import type { Caller } from '../conversation/caller.ts';
import { tellingLine } from '../conversation/headline.ts';
import type { Provider } from '../conversation/model.ts';
import { checkoutFinder, inProject, rootsOf } from '../git/project.ts';
import { loadLiveTree } from '../live/live-tree.ts';
import { ownSource } from '../live/source.ts';
import { indexedAt } from '../search/find-file.ts';
import { ForkmuxError } from '../system/errors.ts';
import { isFolder, realPath } from '../system/files.ts';
import { userPath } from '../system/paths.ts';
import { oneLine } from '../system/text.ts';

export interface FolderSession {
  id: string;
  provider: Provider;
  cwd: string;
  path: string;
  /** Its name in the tree. */
  name: string | null;
  first_prompt: string | null;
  /** As `list` has it, or else from its first prompt. */
  title: string | null;
  updated_at: string;
  bytes: number;
  open: boolean;
  current: boolean;
}

/** A folder's conversations, with those of the same folder in other worktrees, newest first. It may have been renamed or removed since. */
export async function sessions(
  { dir = '.' }: { dir?: string },
  caller: Caller,
): Promise<FolderSession[]> {
  const cwd = realPath(userPath(dir, caller.cwd));
  const liveTree = await loadLiveTree();
  const own = ownSource(liveTree, caller);
  const checkout = checkoutFinder()(cwd);
  const inEach = (checkout ? rootsOf(checkout) : []).map((root) =>
    join(root, relative(checkout!.root, cwd)),
  );
  const indexed = indexedAt(inProject(cwd, checkout));
  const headers = await conversationsIn([
    ...new Set([cwd, ...inEach, ...indexed.map((each) => each.cwd)]),
  ]);
  if (headers.length === 0 && !isFolder(cwd))
    throw new ForkmuxError(
      'no_folder',
      `There is no folder ${cwd}, and no conversation was held there. Check the path.`,
    );
  return headers
    .map(({ id, provider, cwd, path, firstPrompt }) => {
      const { mtime, size } = statSync(path);
      return {
        id,
        provider,
        cwd,
        path,
        name: liveTree.tree.get(id)?.name ?? null,
        first_prompt: firstPrompt ?? null,
        title:
          indexed.find((each) => each.id === id)?.title ??
          (firstPrompt ? oneLine(tellingLine(firstPrompt) ?? firstPrompt, 100) : null),
        updated_at: mtime.toISOString(),
        bytes: size,
        open: liveTree.running.some((live) => live.id === id),
        current: id === own?.id,
      };
    })
    .sort((a, b) => b.updated_at.localeCompare(a.updated_at));
}
