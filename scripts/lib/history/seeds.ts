import { rmSync } from 'node:fs';
import { agentOf } from '../agents/registry.ts';
import { ownHistory, seedPath } from '../agents/seeds.ts';
import { keepCopy, packedSeedStore } from '../git/copies.ts';
import { withCopies } from '../git/snapshots.ts';
import { namesIn, sizeOf } from '../system/files.ts';
import { withLock } from '../system/lock.ts';
import { dataPath } from '../system/paths.ts';
import { readTree, treePath } from '../tree/file.ts';

/** A smaller seed takes about as much room as the record that would stand for it. */
const LEAST_BYTES = 32_000;

/** Has the seeds of closed forks share one copy of their parent's transcript. Any use unpacks one again. */
export async function packSeeds(): Promise<void> {
  const ids = namesIn(dataPath('seeds'))
    .flatMap((name) => name.match(/^(.+)\.jsonl$/)?.[1] ?? [])
    .filter((id) => sizeOf(seedPath(id)) >= LEAST_BYTES);
  if (ids.length === 0) return;
  // A fork is reopened under the tree's lock, and its agent must then find the seed.
  await withLock(treePath(), async () => {
    const { tree } = readTree();
    for (const id of ids) {
      const node = tree.get(id);
      if (!node?.closed_at || ownHistory(agentOf(node.provider), id, node.cwd)) continue;
      const [path, name] = [seedPath(id), `${encodeURIComponent(node.parent ?? id)}.jsonl`];
      await withCopies(() => {
        const bytes = sizeOf(path);
        if (bytes > 0) packedSeedStore(id).save(keepCopy([{ path, name, bytes }]));
        rmSync(path, { force: true });
      });
    }
  });
}
