import * as v from 'valibot';
import { ForkmuxError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import { configSchema } from './schema.ts';

/** One value that can be set, such as `mode` or `embedding.model`. */
export interface Setting {
  name: string;
  variable: string;
  description: string;
  type: string;
  choices?: unknown[];
  schema: v.GenericSchema;
}

/** A value as somebody wrote it, and where. */
export interface Given {
  value: unknown;
  place: string;
}

/** The parts of a valibot schema that say what it takes. */
type Shape = v.GenericSchema & {
  wrapped?: Shape;
  entries?: Record<string, Shape>;
  options?: readonly unknown[];
  literal?: unknown;
  pipe?: readonly { type: string; description?: string }[];
};

const KINDS: Record<string, string> = {
  number: 'a number',
  string: 'text',
  array: 'a list of texts',
};

export const SETTINGS: Setting[] = settingsIn(configSchema.entries, '');

/** Names that differ only in case, spaces, dashes or underscores are the same name. */
export const settingKey = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]/g, '');

export function findSetting(name: string, place?: string): Setting {
  const setting = SETTINGS.find((setting) => settingKey(setting.name) === settingKey(name));
  if (setting) return setting;
  const names = SETTINGS.map(({ name }) => name).join(', ');
  throw new ForkmuxError(
    'unknown_setting',
    `${place ? `${place}: there` : 'There'} is no setting "${oneLine(name)}". The settings are ${names}.`,
  );
}

/** The value that was meant, or an error that names the place. */
export function valueOf(setting: Setting, { value, place }: Given): unknown {
  const result = v.safeParse(setting.schema, fromText(setting, value));
  if (result.success) return result.output;
  const [{ kind, message }] = result.issues;
  const cure = kind === 'schema' ? `Give ${takes(setting)}` : message;
  throw new ForkmuxError(
    'bad_setting',
    `${place}: ${setting.name} cannot be ${oneLine(JSON.stringify(value))}. ${cure}.`,
  );
}

export const takes = ({ choices, type }: Setting): string =>
  choices ? `one of ${choices.join(', ')}` : (KINDS[type] ?? type);

/** Variables and command lines hold only text, and people quote numbers in JSON too. */
function fromText({ type, choices }: Setting, value: unknown): unknown {
  if (choices && typeof value !== 'object') {
    const word = settingKey(String(value))
      .replace(/^(yes|on|1)$/, 'true')
      .replace(/^(no|off|0)$/, 'false');
    return choices.find((choice) => settingKey(String(choice)) === word) ?? value;
  }
  if (typeof value !== 'string') return value;
  const text = value.trim();
  if (type === 'number') return /^[+-]?\d*\.?\d+$/.test(text) ? Number(text) : text;
  if (type === 'array') return text.split(/\s*,\s*/).filter(Boolean);
  return text;
}

function settingsIn(entries: Record<string, Shape>, prefix: string): Setting[] {
  return Object.entries(entries).flatMap(([key, schema]) => {
    const name = prefix + key;
    const shape = schema.wrapped ?? schema;
    const { entries, type, pipe } = shape;
    if (entries) return settingsIn(entries, `${name}.`);
    return {
      name,
      variable: `FORKMUX_${name.replace(/\.|(?=[A-Z])/g, '_').toUpperCase()}`,
      description: pipe?.find(({ description }) => description)?.description ?? '',
      type,
      choices: choicesOf(shape),
      schema,
    };
  });
}

function choicesOf({ type, options, literal }: Shape): unknown[] | undefined {
  if (type === 'boolean') return [true, false];
  if (type === 'literal') return [literal];
  if (type !== 'union') return options && [...options];
  const members = (options as Shape[]).map(choicesOf);
  return members.every(Boolean) ? members.flat() : undefined;
}
