import { copyFileSync, existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { contentOf } from '../agents/jsonl/content.ts';
import type { Config } from '../config/schema.ts';
import type { Conversation } from '../conversation/model.ts';
import { isFolder, sizeOf } from '../system/files.ts';
import { folderTest } from '../system/paths.ts';
import { fingerprint } from './fingerprint.ts';
import {
  type Copy,
  copyUnlessDamaged,
  isIntact,
  listCopies,
  manifestPath,
  manifestStore,
  partPath,
} from './manifest.ts';
import { dropTornEnds, extend, pack } from './pack.ts';
import { baseFor, release, removeCopies } from './sharing.ts';

/** What the index knows of a conversation. */
export interface Known extends Pick<Copy, 'born' | 'project' | 'place'> {
  /** The conversations that have some of its history, the one with most first. */
  relatives(): string[];
}

/** Brings a conversation's copy up to date. The caller is the index's only writer. */
export async function archive(
  conversation: Conversation,
  { relatives, ...known }: Known,
  settings: Config['archive'],
): Promise<void> {
  const { id, provider, cwd, title, updatedAt, path, turns } = conversation;
  if (!settings.enabled || turns.length === 0) return;
  const before = copyUnlessDamaged(id);
  if (isExcluded([cwd, known.place], settings)) return removeCopies([id]);

  const files = { ...before?.files };
  // A move rewrites a transcript all through.
  const last = before?.original === path ? before : undefined;
  const savedAt = last ? statSync(manifestPath(id)).mtimeMs : 0;
  if (last) Object.assign(files, await spareIfLonger(last));
  for (const { name, path: from, bytes, isHistory } of partsOf(conversation)) {
    const to = partPath(id, name);
    const part = last && isIntact(last, name) ? files[name] : undefined;
    const { size: length, ctimeMs } = statSync(from);
    const isPlain = !/\.jsonl\.(zst|gz)$/.test(from);
    const size = isPlain ? Math.min(length, bytes ?? length) : bytes;
    if (part && (size ?? part.bytes) === part.bytes && (bytes || ctimeMs < savedAt)) continue;

    if (
      part &&
      isPlain &&
      size! > part.bytes &&
      part.fingerprint === fingerprint(from, part.bytes)
    ) {
      files[name] = await extend(from, to, part, size!);
    } else {
      if (isHistory && existsSync(to)) await release([id]);
      const base = isHistory ? baseFor(id, name, relatives()) : undefined;
      const packed = await pack(() => contentOf(from, size), to, base);
      files[name] = { ...packed, fingerprint: fingerprint(from, packed.bytes) };
    }
  }
  manifestStore(id).save({
    id,
    provider,
    cwd,
    title,
    updated_at: updatedAt,
    ...known,
    original: path,
    transcript: plainName(path),
    files,
  });
}

/** A worktree is excluded with its repository. */
export const isExcluded = (
  folders: (string | null | undefined)[],
  { exclude }: Config['archive'],
): boolean => exclude.some((folder) => folders.some(folderTest(folder)));

/** Removes the oldest copies until the rest fit, and gives their ids. */
export async function trimArchive(megabytes: number | undefined): Promise<string[]> {
  if (!megabytes) return [];
  let room = megabytes * 1e6;
  const age = ({ updated_at }: Copy): number => Date.parse(updated_at ?? '') || 0;
  const over = listCopies()
    .sort((a, b) => age(b) - age(a))
    .filter(({ size }) => size > megabytes * 1e6 || (room -= size) < 0);
  const ids = over.map(({ id }) => id);
  if (ids.length === 0) return [];
  await removeCopies(ids);
  // A fork that shared its history with one of them has grown.
  return [...ids, ...(await trimArchive(megabytes))];
}

/**
 * A transcript that has shrunk was cut short, or was deleted under a client that then wrote on.
 * The copy may be all that is left of its start, so the longest one there has been stays.
 */
async function spareIfLonger(copy: Copy): Promise<Copy['files']> {
  const { id, original, transcript, files } = copy;
  const spare = `longer-${transcript}`;
  const part = files[transcript];
  const isLonger = part && part.bytes > Math.max(sizeOf(original), files[spare]?.bytes ?? 0);
  if (!isLonger || !original.endsWith('.jsonl')) return {};
  await dropTornEnds(copy);
  if (sizeOf(partPath(id, transcript)) < part.packed) return {};
  copyFileSync(partPath(id, transcript), partPath(id, spare));
  return { [spare]: { ...part, packed: sizeOf(partPath(id, spare)) } };
}

/** Names keep the agent's layout, so that the readers find a copy's parts as they do its own. */
function partsOf(
  conversation: Conversation,
): { name: string; path: string; bytes?: number; isHistory?: boolean }[] {
  const { id, path, subagents, inherited = [] } = conversation;
  const companions = join(dirname(path), id);
  const beside = (
    isFolder(companions) ? readdirSync(companions, { recursive: true, encoding: 'utf8' }) : []
  )
    .map((name) => join(companions, name))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
  return [
    { name: plainName(path), path, isHistory: true },
    ...inherited.map((part) => ({ name: plainName(part.path), ...part, isHistory: true })),
    ...[...new Set([...subagents, ...beside])].map((file) => ({
      name: relative(dirname(path), file),
      path: file,
    })),
  ];
}

const plainName = (path: string): string => basename(path).replace(/\.(zst|gz)$/, '');
