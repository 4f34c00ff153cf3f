import { rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { contentOf } from '../agents/jsonl/content.ts';
import { listTranscripts } from '../agents/read.ts';
import { agentOf, DEFAULT_PROVIDER } from '../agents/registry.ts';
import { ownHistory } from '../agents/seeds.ts';
import { KEPT_DAYS } from '../git/removal.ts';
import { isOpen, loadLiveTree } from '../live/live-tree.ts';
import { namesIn, sizeOf } from '../system/files.ts';
import { cachePath, dataPath } from '../system/paths.ts';

/** A copy of a conversation that was made for a fork or an attachment, and has served. */
export interface Leftover {
  kind: 'seed' | 'history';
  path: string;
  bytes: number;
  /** In a dry run, whether it would be. */
  removed: true;
}

export async function clearLeftovers(dryRun = false): Promise<Leftover[]> {
  const found = (kind: Leftover['kind'], paths: string[]): Leftover[] =>
    paths.map((path) => ({ kind, path, bytes: sizeOf(path), removed: true }));
  const leftovers = [...found('seed', await staleSeeds()), ...found('history', await unread())];
  if (!dryRun) for (const { path } of leftovers) rmSync(path, { force: true });
  return leftovers;
}

/** Until its first prompt, a seed is all the history that a fork has. */
async function staleSeeds(): Promise<string[]> {
  const liveTree = await loadLiveTree();
  const isStale = (path: string): boolean => {
    const id = basename(path).split('.')[0]!;
    const node = liveTree.tree.get(id);
    if (liveTree.running.some((live) => live.id === id) || (node && isOpen(liveTree, node)))
      return false;
    if (ownHistory(agentOf(node?.provider ?? DEFAULT_PROVIDER), id, node?.cwd)) return true;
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
