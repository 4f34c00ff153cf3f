import { readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Transcript } from '../../conversation/model.ts';
import { parseJson, readText, unlessMissing } from '../../system/files.ts';
import { folderFrom } from '../../system/paths.ts';
import { asText } from '../jsonl/scan.ts';

/** A thread gets a new rollout, with an id of its own, each time it is reverted. */
const ROLLOUT = /^rollout-[\dT-]{19}-([\da-f-]{36})(?:_([\da-f-]{36}))?\.jsonl(?:\.zst|\.gz)?$/;

export const codexHome = (): string => folderFrom('CODEX_HOME', '.codex');
export const codexProgram = (): string => process.env.FORKMUX_CODEX || 'codex';

export const rolloutFolders = (): string[] =>
  ['archived_sessions', 'sessions'].map((name) => join(codexHome(), name));

/** Each thread, archived ones too, with its newest rollout. */
export function codexTranscripts(): Transcript[] {
  const newest = new Map(rollouts().map(({ id, path }) => [id, path]));
  return Array.from(newest, ([id, path]) => ({ provider: 'codex', id, path }));
}

export const historyOf = (id: string): string | undefined =>
  rollouts(id).findLast((rollout) => rollout.id === id)?.path;

export const rolloutPath = (rolloutId: string): string | undefined =>
  rollouts(rolloutId).findLast((rollout) => rollout.rolloutId === rolloutId)?.path;

export function rolloutIdOf(path: string): string | undefined {
  const [, id, rolloutId = id] = ROLLOUT.exec(basename(path)) ?? [];
  return rolloutId;
}

let names = { stamp: '', byThread: new Map<unknown, unknown>() };

/** The name that the user gave a thread. The list is read again only when it has changed. */
export function threadName(id: string): string | undefined {
  const path = join(codexHome(), 'session_index.jsonl');
  const stats = unlessMissing(() => statSync(path));
  const stamp = `${path} ${stats?.size} ${stats?.mtimeMs}`;
  if (stamp !== names.stamp) {
    const lines = readText(path)?.split('\n') ?? [];
    const rows = lines.map(parseJson<{ id?: string; thread_name?: string }>);
    names = { stamp, byThread: new Map(rows.map((row) => [row?.id, row?.thread_name])) };
  }
  return asText(names.byThread.get(id));
}

/** Oldest first, as ids are ordered by time. A plain file comes after its compressed twin. */
function rollouts(part = ''): { id: string; rolloutId: string; path: string }[] {
  return rolloutFolders()
    .flatMap(filesUnder)
    .filter((path) => path.includes(part))
    .flatMap((path) => {
      const [, id, reverted] = ROLLOUT.exec(basename(path)) ?? [];
      const order = `${reverted ?? ''} ${path.endsWith('.jsonl')}`;
      return id ? { id, rolloutId: reverted ?? id, path, order } : [];
    })
    .sort((a, b) => Number(a.order > b.order) - Number(a.order < b.order));
}

function filesUnder(folder: string): string[] {
  const entries = unlessMissing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    return entry.isFile() || entry.name.startsWith('rollout-') ? path : filesUnder(path);
  });
}
