import { copyFileSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Config } from '../config/schema.ts';
import type { Conversation } from '../conversation/model.ts';
import { isFolder, sizeOf } from '../system/files.ts';
import { folderTest } from '../system/paths.ts';
import {
  type Copy,
  copyUnlessDamaged,
  isIntact,
  listCopies,
  manifestStore,
  partPath,
  removeCopy,
} from './manifest.ts';
import { packFile } from './pack.ts';

/** Brings a conversation's copy up to date. The caller is the index's only writer. */
export async function archive(
  conversation: Conversation,
  settings: Config['archive'],
): Promise<void> {
  const { id, provider, cwd, title, updatedAt, path, turns } = conversation;
  if (!settings.enabled || turns.length === 0) return;
  const before = copyUnlessDamaged(id);
  if (settings.exclude.some((folder) => folderTest(folder)(cwd))) return removeCopy(id);

  const files = { ...before?.files };
  // A move rewrites a transcript all through.
  const last = before?.original === path ? before : undefined;
  if (last) Object.assign(files, spareIfLonger(last));
  for (const { name, path: from, bytes } of partsOf(conversation)) {
    const earlier = last && isIntact(last, name) ? files[name] : undefined;
    files[name] = await packFile(from, partPath(id, name), earlier, bytes);
  }
  manifestStore(id).save({
    id,
    provider,
    cwd,
    title,
    updated_at: updatedAt,
    original: path,
    transcript: plainName(path),
    files,
  });
}

/** Removes the oldest copies until the rest fit, and gives their ids. */
export function trimArchive(megabytes: number | undefined): string[] {
  if (!megabytes) return [];
  let room = megabytes * 1e6;
  const age = ({ updated_at }: Copy): number => Date.parse(updated_at ?? '') || 0;
  const over = listCopies()
    .sort((a, b) => age(b) - age(a))
    .filter(({ size }) => size > megabytes * 1e6 || (room -= size) < 0);
  for (const { id } of over) removeCopy(id);
  return over.map(({ id }) => id);
}

/**
 * A transcript that has shrunk was cut short, or was deleted under a client that then wrote on.
 * The copy may be all that is left of its start, so the longest one there has been stays.
 */
function spareIfLonger({ id, original, transcript, files }: Copy): Copy['files'] {
  const spare = `longer-${transcript}`;
  const part = files[transcript];
  const isLonger = part && part.bytes > Math.max(sizeOf(original), files[spare]?.bytes ?? 0);
  if (!isLonger || !original.endsWith('.jsonl')) return {};
  if (sizeOf(partPath(id, transcript)) !== part.packed) return {};
  copyFileSync(partPath(id, transcript), partPath(id, spare));
  return { [spare]: part };
}

/** Names keep the agent's layout, so that the readers find a copy's parts as they do its own. */
function partsOf(conversation: Conversation): { name: string; path: string; bytes?: number }[] {
  const { id, path, subagents, inherited = [] } = conversation;
  const companions = join(dirname(path), id);
  const beside = (
    isFolder(companions) ? readdirSync(companions, { recursive: true, encoding: 'utf8' }) : []
  )
    .map((name) => join(companions, name))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
  return [
    { name: plainName(path), path },
    ...inherited.map((part) => ({ name: plainName(part.path), ...part })),
    ...[...new Set([...subagents, ...beside])].map((file) => ({
      name: relative(dirname(path), file),
      path: file,
    })),
  ];
}

const plainName = (path: string): string => basename(path).replace(/\.(zst|gz)$/, '');
