import { type Context, defineCommand, type Result } from './lib/cli/command.ts';
import { saveSettings } from './lib/config/edit.ts';
import { configFile, entryNamed, readConfigFile } from './lib/config/file.ts';
import { resolveSetting } from './lib/config/load.ts';
import { findSetting, type Setting, settingKey, SETTINGS } from './lib/config/settings.ts';
import { UsageError } from './lib/system/errors.ts';
import { shortPath } from './lib/system/paths.ts';
import { harmless } from './lib/system/text.ts';
import { table } from './lib/ui/table.ts';

const ACTIONS = { show: '', get: 'NAME', set: 'NAME VALUE', unset: 'NAME', path: '' };

export interface ConfigInput {
  action?: keyof typeof ACTIONS;
  name?: string;
  value?: string;
  setEmbedding?: string;
  setModel?: string;
}

export default defineCommand<ConfigInput>({
  summary: 'Show or change the settings',
  details:
    "A flag beats the environment, which beats config.json, which beats the older tools' files. show says where each value comes from.",
  group: 'Set-up',
  quotes: true,
  arguments: [
    { usage: '[action]', description: 'show by default', choices: Object.keys(ACTIONS) },
    { usage: '[name]', description: 'a setting', complete: 'setting' },
    { usage: '[value]', description: 'its new value; a list is separated by commas' },
  ],
  options: [
    { flags: '--show', description: 'the same as show' },
    { flags: '--set-embedding <provider>', description: 'the same as set embedding.provider' },
    { flags: '--set-model <model>', description: 'the same as set embedding.model' },
  ],
  examples: ['forkmux config', 'forkmux config set mode window', 'forkmux config get mode'],
  async run({ action = 'show', name, value, setEmbedding, setModel }, context) {
    const wanted = ACTIONS[action].split(' ').filter(Boolean);
    if (wanted.length !== [name, value].filter((word) => word !== undefined).length) {
      throw new UsageError(`Write it as: forkmux config ${[action, ...wanted].join(' ')}`);
    }
    if (setEmbedding ?? setModel) {
      const values = {
        ...(setEmbedding && { 'embedding.provider': setEmbedding }),
        ...(setModel && { 'embedding.model': setModel }),
      };
      return change(values, context);
    }
    if (action === 'show') return show(SETTINGS);
    if (action === 'path') return { json: configFile(), text: configFile };
    if (action !== 'get') return change({ [name!]: value }, context);
    const found = resolveSetting(findSetting(name!)).value;
    return { json: found ?? null, text: () => asText(found) };
  },
});

async function change(values: Record<string, unknown>, { note }: Context): Promise<Result> {
  await saveSettings({ ...leftBehind(values), ...values });
  if (Object.values(values).includes(undefined)) return show(SETTINGS);
  const settings = Object.keys(values).map((name) => findSetting(name));
  for (const setting of settings) {
    const { source } = resolveSetting(setting);
    if (/^FORK\w+$/.test(source)) {
      note(`Saved in ${shortPath(configFile())}, but ${source} is set and wins. Unset it.`);
    }
  }
  return show(settings);
}

/** One provider's model means nothing to another. */
function leftBehind(values: Record<string, unknown>): Record<string, undefined> {
  const provider = findSetting('embedding.provider');
  const [, next] =
    Object.entries(values).find(([name]) => settingKey(name) === provider.name) ?? [];
  if (!next) return {};
  const { value } = entryNamed(readConfigFile(), provider.name) ?? resolveSetting(provider);
  if (settingKey(String(next)) === settingKey(String(value))) return {};
  return {
    'embedding.model': undefined,
    'embedding.dimension': undefined,
    'embedding.url': undefined,
  };
}

function show(settings: Setting[]): Result {
  const rows = settings.map((setting) => {
    const { value = null, source } = resolveSetting(setting);
    return { name: setting.name, value, source, description: setting.description };
  });
  return {
    json: rows,
    text: (style) =>
      table(rows.map(({ name, value, source }) => [name, asText(value), style.dim(source)])),
  };
}

const asText = (value: unknown): string => harmless(String(value ?? ''));
