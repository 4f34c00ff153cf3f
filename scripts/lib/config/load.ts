import * as v from 'valibot';
import { type ConfigEntry, entryNamed, readConfigFile } from './file.ts';
import { fromOlderTools } from './older-tools.ts';
import type { Config } from './schema.ts';
import { findSetting, type Given, type Setting, SETTINGS, valueOf } from './settings.ts';

/**
 * The settings: the environment beats config.json, which beats the older tools' files. Each is
 * worked out when it is read, so a command neither opens nor trips over a file it has no use for.
 */
export function loadConfig(): Config {
  const entries = checkedEntries();
  const config: Record<string, object> = {};
  for (const setting of SETTINGS) {
    const path = setting.name.split('.');
    const key = path.pop()!;
    const group = path.reduce((at, part) => (at[part] ??= {}) as typeof config, config);
    let known: ResolvedSetting | undefined;
    const get = (): unknown => (known ??= resolveSetting(setting, entries)).value;
    Object.defineProperty(group, key, { enumerable: true, get });
  }
  return config as unknown as Config;
}

export interface ResolvedSetting {
  value: unknown;
  /** A variable's name, a place in a file, or `default`. */
  source: string;
}

export function resolveSetting(setting: Setting, entries = checkedEntries()): ResolvedSetting {
  const given =
    fromVariable(setting.variable) ??
    (setting.name === 'mode' ? fromVariable('FORK_MODE') : undefined) ??
    entryNamed(entries, setting.name) ??
    fromOlderTools(setting.name, (name) => resolveSetting(findSetting(name), entries).value);
  if (!given) return { value: v.getDefault(setting.schema), source: 'default' };
  return { value: valueOf(setting, given), source: given.place };
}

function checkedEntries(): ConfigEntry[] {
  const entries = readConfigFile();
  for (const { name, place } of entries) findSetting(name, place);
  return entries;
}

function fromVariable(place: string): Given | undefined {
  const value = process.env[place];
  return value?.trim() ? { value, place } : undefined;
}
