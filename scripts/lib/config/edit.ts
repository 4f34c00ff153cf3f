import { readText, saveFile } from '../system/files.ts';
import { withValue } from '../system/jsonc.ts';
import { withLock } from '../system/lock.ts';
import { CONFIG_VERSION, configFile, readConfigFile } from './file.ts';
import { findSetting, settingKey, valueOf } from './settings.ts';

/** Saves settings in config.json, all or none, keeping its comments. Undefined removes one. */
export async function saveSettings(values: Record<string, unknown>): Promise<void> {
  const path = configFile();
  await withLock(path, (lock) => {
    const text = withSettings(readText(path), values);
    lock.assertHeld();
    saveFile(path, text);
  });
}

export function withSettings(text: string | undefined, values: Record<string, unknown>): string {
  const start = text?.trim() ? text : `{\n  "version": ${CONFIG_VERSION}\n}\n`;
  return Object.entries(values).reduce(withSetting, start);
}

function withSetting(text: string, [name, typed]: [string, unknown]): string {
  const spellings = readConfigFile(text)
    .filter((entry) => settingKey(entry.name) === settingKey(name))
    .map(({ path }) => path);
  const without = (paths: string[][]): string =>
    paths.reduce((text, path) => withValue(text, path, undefined), text);
  // A mistyped name that is in the file can be removed, though it is no setting.
  if (typed === undefined && spellings.length > 0) return without(spellings);

  const setting = findSetting(name);
  if (typed === undefined) return text;
  const value = valueOf(setting, { value: typed, place: 'Nothing was saved' });
  return withValue(
    without(spellings.slice(0, -1)),
    spellings.at(-1) ?? setting.name.split('.'),
    value,
  );
}
