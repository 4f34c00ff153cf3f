import { rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { contentOf } from '../agents/jsonl/content.ts';
import { listTranscripts } from '../agents/read.ts';
import { agentOf, DEFAULT_PROVIDER } from '../agents/registry.ts';
import { ownHistory } from '../agents/seeds.ts';
import { copyPath, packedSeedIds, packedSeeds } from '../git/copies.ts';
import { readRewinds } from '../git/rewinds.ts';
import { trimCopies } from '../git/snapshots.ts';
import { KEPT_DAYS } from '../git/worktree/removal.ts';
import { applyEffects } from '../git/write/effects.ts';
import { isOpen, loadLiveTree } from '../live/live-tree.ts';
import { namesIn, sizeOf } from '../system/files.ts';
import { cachePath, dataPath } from '../system/paths.ts';
import { packSeeds } from './seeds.ts';

/** What was kept for a fork, an attachment or an undo, and has served. */
export interface Leftover {
  kind: 'seed' | 'history' | 'rewind';
  /** For a rewind, the folder that it changed. */
  path: string;
  bytes: number;
  /** In a dry run, whether it would be. */
  removed: true;
  /** When a rewind was made. */
  created_at?: string;
}

export async function clearLeftovers(dryRun = false): Promise<Leftover[]> {
  const found = (kind: Leftover['kind'], paths: string[]): Leftover[] =>
    paths.map((path) => ({ kind, path, bytes: sizeOf(path), removed: true }));
  const copies = [...found('seed', await staleSeeds()), ...found('history', await unread())];
  const rewinds = readRewinds().filter(
    ({ created_at }) => daysSince(Date.parse(created_at)) > KEPT_DAYS,
  );
  if (!dryRun) {
    for (const { path } of copies) rmSync(path, { force: true });
    if (rewinds.length > 0)
      await applyEffects({ rewinds: { remove: rewinds.map(({ id }) => id) } });
    await packSeeds();
    await trimCopies();
  }
  return [
    ...copies,
    ...rewinds.map(({ root, created_at }): Leftover => ({
      kind: 'rewind',
      path: root,
      bytes: 0,
      removed: true,
      created_at,
    })),
  ];
}

/** Until its first prompt, a seed is all the history that a fork has. */
async function staleSeeds(): Promise<string[]> {
  const liveTree = await loadLiveTree();
  const isStale = (path: string): boolean => {
    const id = basename(path).split('.')[0]!;
    const node = liveTree.tree.get(id);
    if (liveTree.running.some((live) => live.id === id) || (node && isOpen(liveTree, node)))
      return false;
    const isPacked = packedSeedIds().includes(id);
    if (!isPacked && ownHistory(agentOf(node?.provider ?? DEFAULT_PROVIDER), id, node?.cwd))
      return true;
    return daysSince(node ? Date.parse(node.closed_at ?? '') : writtenAt(path)) > KEPT_DAYS;
  };
  return [
    ...filesIn(dataPath('seeds')).filter(isStale),
    ...filesIn(cachePath('seeds')).filter((path) => daysSince(writtenAt(path)) > 1),
  ];
}

/** The old histories to which no conversation in recent use points its model. */
async function unread(): Promise<string[]> {
  const isRecent = (path: string): boolean => daysSince(writtenAt(path)) <= KEPT_DAYS;
  let stale = filesIn(dataPath('histories')).filter((path) => !isRecent(path));
  if (stale.length === 0) return [];
  const readers = [
    ...filesIn(dataPath('inbox')).flatMap(filesIn),
    ...new Set(packedSeeds().map((copy) => copyPath(copy))),
    ...[...filesIn(dataPath('seeds')), ...listTranscripts().map(({ path }) => path)].filter(
      isRecent,
    ),
  ];
  for (const reader of readers) {
    let text = Buffer.alloc(0);
    for await (const chunk of contentOf(reader)) {
      // A name may span two pieces.
      text = Buffer.concat([text.subarray(-255), chunk]);
      if (text.includes('histories/'))
        stale = stale.filter((path) => !text.includes(basename(path)));
      if (stale.length === 0) return [];
    }
  }
  return stale;
}

const filesIn = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name));

const writtenAt = (path: string): number =>
  statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? NaN;

const daysSince = (time: number): number => (Date.now() - time) / 86_400_000;
