import { existsSync } from 'node:fs';
import type { Destination } from '../move/destination.ts';
import type { Memory } from '../move/memory.ts';
import { shortPath, userPath } from '../system/paths.ts';
import { harmless } from '../system/text.ts';
import type { Context, Option } from './command.ts';

const LISTED = 5;

export const DESTINATION_OPTIONS: Option[] = [
  { flags: '--create', description: 'make the folder if it is missing' },
  { flags: '--with-memory', description: 'copy CLAUDE.md and memory files that it lacks' },
];

export const shown = (path: string): string => harmless(shortPath(path));

/** Asks a person at a terminal whether to make a missing folder. */
export async function offerToCreate<T extends Destination & { dryRun?: boolean }>(
  request: T,
  { caller, interactive }: Context,
): Promise<T> {
  const path = userPath(request.dir, caller.cwd);
  if (!interactive || request.create || request.dryRun || existsSync(path)) return request;
  const { askYes } = await import('../ui/questions.ts');
  return { ...request, create: await askYes(`There is no folder ${shown(path)}. Create it?`) };
}

export function memoryLines({ copied, left, differing }: Memory): string[] {
  const line = (heading: string, paths: string[]): string[] => {
    const more = paths.length > LISTED ? ` and ${paths.length - LISTED} more` : '';
    return paths.length > 0
      ? [`${heading}: ${paths.slice(0, LISTED).map(shown).join(', ')}${more}`]
      : [];
  };
  return [
    ...line('Memory copied', copied),
    ...line('Memory that stayed behind (without --with-memory)', left),
    ...line('Memory that stayed behind, as the new folder has its own', differing),
  ];
}
