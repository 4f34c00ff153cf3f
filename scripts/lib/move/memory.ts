import { constants, copyFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { agentOf, PROVIDERS } from '../agents/registry.ts';
import type { Provider } from '../conversation/model.ts';
import { isFolder } from '../system/files.ts';

/** The memory files of the old folder that the new one does not have, by their old paths. */
export interface Memory {
  copied: string[];
  /** Those that `withMemory` would copy. */
  left: string[];
  /** The new folder has another file of that name, which is never overwritten. */
  differing: string[];
}

export function carryMemory(providers: Provider[], from: string, to: string, copy = false): Memory {
  const memory: Memory = { copied: [], left: [], differing: [] };
  const pairs = providers.flatMap((provider) => agentOf(provider).memoryFiles?.(from, to) ?? []);
  for (const [source, target] of pairs.filter(([path]) => existsSync(path) && !isFolder(path))) {
    if (existsSync(target)) {
      if (!readFileSync(source).equals(readFileSync(target))) memory.differing.push(source);
    } else if (copy) {
      mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
      copyFileSync(source, target, constants.COPYFILE_EXCL);
      memory.copied.push(source);
    } else memory.left.push(source);
  }
  return memory;
}

/** The same for a move, which is for the agents that file conversations under folders. */
export function moveMemory({ from, to }: { from: string; to: string }, copy = false): Memory {
  return carryMemory(
    PROVIDERS.filter((provider) => agentOf(provider).filing),
    from,
    to,
    copy,
  );
}
