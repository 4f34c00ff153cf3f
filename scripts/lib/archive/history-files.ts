import { existsSync, readdirSync, statSync } from 'node:fs';
import { listTranscripts } from '../agents/read.ts';
import { AGENTS } from '../agents/registry.ts';
import type { Config } from '../config/schema.ts';
import type { Provider } from '../conversation/model.ts';
import { namesIn } from '../system/files.ts';
import { dataPath, userPath } from '../system/paths.ts';
import { manifestPath } from './manifest.ts';

/** Where a conversation is read from. An agent's own file wins over the others. */
export type Origin = 'agent' | 'archive' | 'imported' | 'smart-fork';

export interface HistoryFile {
  id: string;
  origin: Origin;
  /** Known for an agent's own file. */
  provider?: Provider;
  path: string;
  bornAt: number;
  changedAt: number;
  /** Differs whenever there is something new to read. */
  stamp: string;
}

/** It holds the user's environment, and is no session. */
const NEVER_READ = 'fork-context.json';

/** Every conversation there is, by id. It opens no file. */
export function listHistoryFiles(config: Config): Map<string, HistoryFile> {
  const sources = new Map<string, HistoryFile>();

  for (const { id, provider, path, subagentFolder } of listTranscripts()) {
    const source = historyFileAt(id, 'agent', path);
    if (!source || source.changedAt < (sources.get(id)?.changedAt ?? 0)) continue;
    source.provider = provider;
    if (subagentFolder) source.stamp += ` ${sizeUnder(subagentFolder)}`;
    sources.set(id, source);
  }
  for (const source of storedFiles(config, sources))
    if (!sources.has(source.id)) sources.set(source.id, source);
  return sources;
}

/** The conversations that are not, or not only, an agent's. */
export function storedFiles(config: Config, except?: Map<string, HistoryFile>): HistoryFile[] {
  const copies = namesIn(dataPath('archive'))
    .filter((id) => !except?.has(id))
    .flatMap((id) => historyFileAt(id, 'archive', manifestPath(id)) ?? []);
  return [...copies, ...sessionFiles(config)];
}

/** The folders, of those that exist, whose files are read. */
export function historyFolders(config: Config): string[] {
  const sessions = sessionFolders(config).map(([, folder]) => folder);
  return [
    ...Object.values(AGENTS).flatMap((agent) => agent.transcriptFolders()),
    ...sessions,
  ].filter(existsSync);
}

/** Differs whenever the settings would archive something else. */
export function archivePolicy({ archive: { enabled, exclude, maxMegabytes } }: Config): string {
  return enabled ? `${exclude.join()} ${maxMegabytes ?? ''}` : 'off';
}

export const importedPath = (id: string): string => dataPath('imported', `${id}.json`);

const sessionFolders = (config: Config): [Origin, string][] => [
  ['imported', dataPath('imported')],
  ['smart-fork', userPath(config.smartForkSessions)],
];

function sessionFiles(config: Config): HistoryFile[] {
  return sessionFolders(config).flatMap(([origin, folder]) =>
    namesIn(folder)
      .filter((name) => name.endsWith('.json') && name !== NEVER_READ)
      .flatMap((name) => historyFileAt(name.slice(0, -5), origin, `${folder}/${name}`) ?? []),
  );
}

export function historyFileAt(id: string, origin: Origin, path: string): HistoryFile | undefined {
  try {
    const { size, mtimeMs, birthtimeMs } = statSync(path);
    return {
      id,
      origin,
      path,
      bornAt: birthtimeMs,
      changedAt: mtimeMs,
      stamp: `${size} ${Math.floor(mtimeMs)} ${path}`,
    };
  } catch {
    // It went meanwhile, or is a broken link.
    return undefined;
  }
}

function sizeUnder(folder: string): number {
  try {
    const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
    return names.reduce((sum, name) => sum + statSync(`${folder}/${name}`).size, 0);
  } catch {
    return 0;
  }
}
