import { join } from 'node:path';
import { parseJson, readText } from '../../system/files.ts';
import { settingsFile } from './extensions.ts';

/** The options that every fork is started with. */
export const NEEDED_OPTIONS = ['--fork-session', '--session-id', '--name'];

/** The first version that tells the commands it runs which conversation they belong to. */
export const TELLS_SESSION = '2.1.132';

/** The newest version known to leave no trace of a /rewind to the first prompt. */
export const HIDES_FULL_REWIND = '2.1.191';

interface Settings {
  disableAllHooks?: boolean;
  enabledPlugins?: Record<string, boolean>;
}

/** The settings file that turns every hook off for a conversation in `cwd`, if one does. */
export function hooksDisabledIn(cwd: string): string | undefined {
  const deciding = settingsFor(cwd).find(
    ([, { disableAllHooks }]) => disableAllHooks !== undefined,
  );
  return deciding?.[1].disableAllHooks ? deciding[0] : undefined;
}

export function isPluginInUse(cwd: string): boolean {
  const enables = ({ enabledPlugins = {} }: Settings): boolean =>
    Object.entries(enabledPlugins).some(([name, on]) => on && name.startsWith('forkmux@'));
  return (
    Boolean(process.env.CLAUDE_PLUGIN_ROOT) || settingsFor(cwd).some(([, all]) => enables(all))
  );
}

/** The one that wins comes first. */
function settingsFor(cwd: string): [path: string, settings: Settings][] {
  return ['settings.local.json', 'settings.json']
    .map((name) => join(cwd, '.claude', name))
    .concat(settingsFile())
    .map((path) => [path, parseJson<Settings>(readText(path)) ?? {}]);
}
