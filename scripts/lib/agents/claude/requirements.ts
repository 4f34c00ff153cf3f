import { join, resolve } from 'node:path';
import { bestEffort } from '../../system/errors.ts';
import { namesIn, parseJson, readText } from '../../system/files.ts';
import { claudeHome } from '../../system/paths.ts';
import { settingsFile } from './extensions.ts';

/** The options that every fork is started with. */
export const NEEDED_OPTIONS = ['--fork-session', '--session-id', '--name'];

/** The first version that tells the commands it runs which conversation they belong to. */
export const TELLS_SESSION = '2.1.132';

interface Settings {
  plansDirectory?: string;
  allowManagedHooksOnly?: boolean;
  pluginConfigs?: Record<string, { options?: { allowManagedModsOnly?: boolean } }>;
  disableAllHooks?: boolean;
  enabledPlugins?: Record<string, boolean>;
}

const policyFolder = (): string =>
  process.env.FORKMUX_CLAUDE_POLICY ||
  (process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code');

/** The settings file that turns every hook off for a conversation in `cwd`, if one does. */
export function hooksDisabledIn(cwd: string): string | undefined {
  const deciding = settingsFor(cwd).find(
    ([, { disableAllHooks }]) => disableAllHooks !== undefined,
  );
  return deciding?.[1].disableAllHooks ? deciding[0] : undefined;
}

/** The organisation's file that sets this, if one on this machine does. */
export function policySetting(
  name: 'allowManagedHooksOnly' | 'disableAllHooks' | 'allowManagedModsOnly',
): string | undefined {
  const folder = policyFolder();
  const drops = join(folder, 'managed-settings.d');
  const files = [
    join(folder, 'managed-settings.json'),
    ...namesIn(drops)
      .sort()
      .map((file) => join(drops, file)),
  ];
  const valueIn = (path: string): boolean | undefined => {
    const settings = parseJson<Settings>(bestEffort(() => readText(path)));
    return name === 'allowManagedModsOnly'
      ? settings?.pluginConfigs?.['cc-plugin-sec-default@builtin']?.options?.[name]
      : settings?.[name];
  };
  const deciding = files.findLast((path) => path.endsWith('.json') && valueIn(path) !== undefined);
  return deciding && valueIn(deciding) ? deciding : undefined;
}

export function plansFolder(cwd: string): string {
  const chosen = settingsFor(cwd).find(([, { plansDirectory }]) => plansDirectory)?.[1]
    .plansDirectory;
  return chosen ? resolve(cwd, chosen) : join(claudeHome(), 'plans');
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
