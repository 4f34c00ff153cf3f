import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { findRepository, hasObject, type Repository } from '../repository.ts';
import { git } from '../run.ts';
import { captureFiles } from '../shadow/capture.ts';
import { knownDifferences, withEdits } from '../shadow/edits.ts';
import { unseenFor } from '../shadow/files.ts';
import { ignoredIn } from '../shadow/scan.ts';
import { pathTest } from '../shadow/trees.ts';
import { planWrite, wayBackTo } from '../write/plan.ts';
import { withWriter } from '../write/writer.ts';
import { abandonWorktree, createWorktree, type EarlierFiles, placeFor } from './create.ts';
import type { Equipment } from './equip.ts';

export interface Scratch {
  root: string;
  /** Gives it those files, and takes away whatever has been made in it since it was set up. */
  show(files: EarlierFiles): Promise<void>;
}

/** Lends a worktree that is set up as a fork's is, and starts with the parent's files as they are. */
export async function withScratchWorktree<T>(
  parent: Repository,
  request: Equipment & { name: string },
  work: (scratch: Scratch) => Promise<T>,
): Promise<T> {
  const place = await placeFor(parent, request.name);
  const worktree = await createWorktree(parent, { ...request, ...place, scratch: true });
  const root = worktree.path;
  try {
    const repository = (await findRepository(root))!;
    const ready = await captureFiles(repository);
    const made = await knownDifferences(await captureFiles(parent), ready);
    const setUp = new Set([
      ...unseenFor(ready, 'ignored'),
      ...made.flatMap(({ path, before }) => (before ? [] : path)),
    ]);
    const isSetUp = pathTest([...setUp]);

    const show = (files: EarlierFiles): Promise<void> =>
      withWriter(parent.common, async (write) => {
        // A build's cache can outlive a change that came within its second.
        for (const path of await ignoredIn(root))
          if (!isSetUp(path)) rmSync(join(root, path), { recursive: true, force: true });
        const { now, then, edits } = await wayBackTo(repository, files);
        const wanted = edits.filter(({ path, after }) => after || !isSetUp(path));
        const plan = await planWrite(repository, now, await withEdits(now, wanted, then));
        await write({ what: `a step of ${request.name}`, plan });
        if (files.head && (await hasObject(root, files.head))) {
          await git(root, ['update-ref', '--no-deref', 'HEAD', files.head]);
          await git(root, ['read-tree', '--reset', 'HEAD']);
        }
      });
    return await work({ root, show });
  } finally {
    await abandonWorktree(worktree);
  }
}
