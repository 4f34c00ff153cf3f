import { existsSync, rmSync } from 'node:fs';
import { packedSeedStore, writeCopy } from '../git/copies.ts';
import { dataPath } from '../system/paths.ts';
import type { Agent } from './agent.ts';

/**
 * A fork starts from a copy of its parent's transcript, so that nothing the parent says later can
 * reach it. Until its first input the client writes no file for it, and the copy is all it has.
 */
export const seedPath = (id: string): string => dataPath('seeds', `${id}.jsonl`);

/** The transcript that the client itself keeps, once that holds all that the seed held. */
export function ownHistory(agent: Agent, id: string, cwd?: string): string | undefined {
  const path = agent.historyOf(id, cwd);
  return path === seedPath(id) ? undefined : path;
}

export function dropSeed(agent: Agent, id: string, cwd?: string): void {
  if (!existsSync(seedPath(id)) || !ownHistory(agent, id, cwd)) return;
  agent.afterStart?.(id);
  rmSync(seedPath(id), { force: true });
}

/** The seed as a file, if the fork has one. That of a closed fork may have been packed. */
export function unpackedSeed(id: string): string | undefined {
  if (existsSync(seedPath(id))) return seedPath(id);
  const packed = packedSeedStore(id);
  const copy = packed.find();
  if (!copy) return undefined;
  writeCopy(copy, seedPath(id));
  rmSync(packed.path, { force: true });
  return seedPath(id);
}
