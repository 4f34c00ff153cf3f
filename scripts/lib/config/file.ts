import { getNodeValue, type Node } from 'jsonc-parser';
import { ForkmuxError, refuseNewer } from '../system/errors.ts';
import { readText } from '../system/files.ts';
import { parseObject, placeIn } from '../system/jsonc.ts';
import { configPath } from '../system/paths.ts';
import { type Given, settingKey } from './settings.ts';

export const CONFIG_VERSION = 1;

export const configFile = (): string => configPath('config.json');

/** A value in a JSON file. `path` is spelled as in the file, and `name` joins it with dots. */
export interface ConfigEntry extends Given {
  name: string;
  path: string[];
}

/** The settings in config.json, not yet checked. */
export function readConfigFile(text = readText(configFile())): ConfigEntry[] {
  const entries = entriesOf(configFile(), text);
  const version = entries.find(({ name }) => settingKey(name) === 'version');
  if (version) refuseNewer(version.place, version.value, CONFIG_VERSION);
  return entries.filter(({ name }) => !['version', '$schema'].includes(settingKey(name)));
}

/** Every value in a JSON file, at any depth. */
export function entriesOf(file: string, text = ''): ConfigEntry[] {
  const under = (object: Node | undefined, parents: string[]): ConfigEntry[] =>
    (object?.children ?? []).flatMap(({ children, offset }) => {
      const [key, node] = children as [Node, Node];
      const path = [...parents, key.value as string];
      if (node.type === 'object') return under(node, path);
      const place = placeIn(file, text, offset);
      return { name: path.join('.'), path, value: getNodeValue(node), place };
    });
  return under(parseObject(file, text), []);
}

/** The one entry of that name. Two that disagree are refused, since either may be the one meant. */
export function entryNamed(entries: ConfigEntry[], name: string): ConfigEntry | undefined {
  const [first, ...others] = entries.filter((entry) => settingKey(entry.name) === settingKey(name));
  const other = others.find(({ value }) => JSON.stringify(value) !== JSON.stringify(first!.value));
  if (other) {
    throw new ForkmuxError(
      'bad_setting',
      `${other.place}: ${name} is already set at ${first!.place}. Remove one of them.`,
    );
  }
  return first?.value === null || first?.value === '' ? undefined : first;
}
