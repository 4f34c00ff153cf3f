import { rmdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { AGENTS } from '../../agents/registry.ts';
import type { InstallOptions, Part } from '../../agents/setup.ts';
import { withSettings } from '../../config/edit.ts';
import { configFile } from '../../config/file.ts';
import { namesIn } from '../../system/files.ts';
import { programFolder } from '../../system/installed.ts';
import { withLock } from '../../system/lock.ts';
import { type Change, editFile } from '../../system/owned-files.ts';
import { manual } from './manual.ts';
import { program } from './program.ts';
import { withoutReadOnly } from './read-only.ts';
import { getForkedScripts, shellPrograms } from './shortcuts.ts';
import { tmuxKeys } from './tmux-keys.ts';

/** In the order of installing: nothing points to a part that comes after it. */
export async function loadParts(): Promise<Part[]> {
  const agents = await Promise.all(Object.values(AGENTS).map((agent) => agent.setup()));
  return [
    program,
    ...agents.flatMap(({ parts }) => parts),
    getForkedScripts,
    shellPrograms,
    manual,
    tmuxKeys,
  ];
}

export function planInstall(parts: Part[], options: InstallOptions): Change[] {
  const { mode } = options;
  const choice = mode
    ? editFile(configFile(), `mode ${mode}`, (text) => withSettings(text, { mode }))
    : [];
  return withoutReadOnly([...parts.flatMap((part) => part.install(options)), ...choice]);
}

export const planUninstall = (parts: Part[]): Change[] =>
  withoutReadOnly(parts.toReversed().flatMap((part) => part.uninstall()));

/**
 * Makes the whole plan before the first change, so a file that cannot be read stops everything.
 * Each change is complete by itself, and running again finishes what an interruption left.
 */
export function applyChanges(plan: () => Change[]): Promise<Change[]> {
  return withLock(programFolder(), async () => {
    const changes = plan();
    for (const { apply, action, path } of changes) {
      await apply?.();
      if (action === 'remove') removeIfOursAndEmpty(dirname(path));
    }
    return changes;
  });
}

function removeIfOursAndEmpty(folder: string): void {
  if (basename(folder) === 'forkmux' && namesIn(folder).length === 0) rmdirSync(folder);
}
