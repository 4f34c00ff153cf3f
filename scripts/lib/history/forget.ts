import { existsSync, rmSync } from 'node:fs';
import { contentOf } from '../agents/jsonl/content.ts';
import { agentOf } from '../agents/registry.ts';
import { ownHistory, seedPath } from '../agents/seeds.ts';
import { withdrawAll } from '../conversation/inbox.ts';
import { attachmentLead, sharedHistoriesOf } from '../conversation/packet.ts';
import { copyPath, packedSeedStore } from '../git/copies.ts';
import { historyPath, readSnapshots, trimCopies } from '../git/snapshots.ts';
import { idsOf } from '../live/source.ts';
import { type Forgotten, removeFromSearch } from '../search/forget.ts';
import { namesIn } from '../system/files.ts';
import { dataPath } from '../system/paths.ts';
import { dropFact } from '../tree/facts.ts';
import { readTree } from '../tree/file.ts';
import { lineage } from '../tree/tree.ts';
import { lastBisectPath } from './bisect-report.ts';

/** A file that still holds text of a forgotten conversation, because something else needs it. */
export interface Remnant {
  path: string;
  reason: string;
}

/** Removes every copy that forkmux made of a conversation and that nothing else depends on. */
export async function forget(id: string): Promise<Forgotten & { remnants: Remnant[] }> {
  const forgotten = await removeFromSearch(id);
  for (const path of sharedHistoriesOf(id)) rmSync(path, { force: true });
  rmSync(lastBisectPath(id), { force: true });
  dropFact(readTree().tree.get(id) ?? { id }, 'task');
  withdrawAll((text) => text.startsWith(attachmentLead(id)));
  const remnants = [...(await clearSeeds(id)), ...(await snapshotsHolding(id))];
  await trimCopies();
  return { ...forgotten, remnants };
}

/** A seed stays while it is all the history that a fork has. */
async function clearSeeds(forgotten: string): Promise<Remnant[]> {
  const { tree } = readTree();
  const remnants: Remnant[] = [];
  for (const id of namesIn(dataPath('seeds')).flatMap(
    (name) => name.match(/^(.+)\.(jsonl|packed)$/)?.[1] ?? [],
  )) {
    const packed = packedSeedStore(id);
    const copy = packed.find();
    const path = copy ? copyPath(copy) : seedPath(id);
    const node = tree.get(id);
    const line = node
      ? lineage(tree, node).flatMap((each) => idsOf({ id: each.id, node: each }))
      : [id];
    if (!line.includes(forgotten) && !(await mentions(path, forgotten))) continue;
    if (!node || id === forgotten || (!copy && ownHistory(agentOf(node.provider), id, node.cwd))) {
      for (const file of [seedPath(id), packed.path]) rmSync(file, { force: true });
    } else {
      const reason = `the fork "${node.name}" has no other history. forkmux forget ${id} gives that up`;
      remnants.push({ path, reason });
    }
  }
  return remnants;
}

async function snapshotsHolding(id: string): Promise<Remnant[]> {
  const remnants: Remnant[] = [];
  for (const snapshot of readSnapshots()) {
    const path = historyPath(snapshot);
    if (!path || !(snapshot.conversation === id || (await mentions(path, id)))) continue;
    const reason = `it is the snapshot "${snapshot.name}". forkmux snapshots --delete ${snapshot.id} removes it`;
    remnants.push({ path, reason });
  }
  return remnants;
}

async function mentions(path: string, id: string): Promise<boolean> {
  let text = Buffer.alloc(0);
  for await (const chunk of existsSync(path) ? contentOf(path) : []) {
    // The id may span two pieces.
    text = Buffer.concat([text.subarray(-id.length), chunk]);
    if (text.includes(id)) return true;
  }
  return false;
}
