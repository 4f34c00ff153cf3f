import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Point } from '../../conversation/model.ts';
import { namesIn } from '../../system/files.ts';
import { scanRecords } from '../jsonl/scan.ts';
import { rolloutIdOf, rolloutPath } from './files.ts';

/** The fields that we read of a rollout's first record. */
export interface Meta {
  id?: string;
  timestamp?: string;
  cwd?: string;
  git?: { branch?: string; repository_url?: string };
  forked_from_id?: string;
  parent_thread_id?: string;
  source?: { subagent?: { thread_spawn?: { parent_thread_id?: string } } };
  /** Despite its name, `thread_id` is a rollout's id. */
  history_base?: { thread_id: string; end_byte_offset: number };
}

export interface Lineage {
  /** The files that hold a history, oldest first, each up to `bytes`. */
  parts: { path: string; bytes: number | undefined; meta: Meta }[];
  whole: boolean;
}

export async function lineageOf(own: string, upTo?: Point): Promise<Lineage> {
  const find = (id?: string): string | undefined =>
    id && (copyIn(dirname(own), id) ?? rolloutPath(id));
  const parts: Lineage['parts'] = [];
  let path: string | undefined = upTo?.path ?? own;
  // Since the point was stored, Codex may have archived or compressed its file.
  if (upTo?.path && !existsSync(path)) path = find(rolloutIdOf(path)) ?? path;
  let bytes = upTo?.bytes;
  while (path && !parts.some((part) => part.path === path)) {
    const meta = await metaOf(path);
    parts.unshift({ path, bytes, meta });
    if (!meta.history_base) return { parts, whole: true };
    path = find(meta.history_base.thread_id);
    bytes = Number(meta.history_base.end_byte_offset) || 0;
  }
  return { parts, whole: false };
}

/** A copy of a fork is whole where its parent's rollout was copied beside it. */
function copyIn(folder: string, rolloutId: string): string | undefined {
  const name = namesIn(folder).find((name) => rolloutIdOf(name) === rolloutId);
  return name && join(folder, name);
}

async function metaOf(path: string): Promise<Meta> {
  let meta: Meta = {};
  await scanRecords<{ type?: string; payload?: Meta }>(path, undefined, ({ type, payload }) => {
    if (type === 'session_meta' && payload) meta = payload;
    return 'stop';
  });
  return meta;
}
