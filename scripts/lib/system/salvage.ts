import {
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
} from 'jsonc-parser';
import * as v from 'valibot';
import { isObject, readText } from './files.ts';
import { placeIn } from './jsonc.ts';
import type { Store } from './store.ts';

export interface Salvaged<T> {
  /** Undefined where the format has no empty content to fall back on. */
  content: T | undefined;
  /** How many records that holds. */
  records: number;
  /** The first thing that is wrong, as `file:line:column`. */
  place: string;
}

/** What can still be read of a damaged file: each whole record, less the values that are wrong. */
export function salvage<T extends object>(store: Store<T>): Salvaged<T> {
  const { path, format } = store;
  const text = readText(path) ?? '';
  const errors: ParseError[] = [];
  // The parser recurses, and would run out of stack.
  const isTooDeep = /(?:[[{][^\]}[{]*){100}/.test(text);
  const root = isTooDeep ? undefined : parseTree(text, errors, { disallowComments: true });
  const faults = errors.map(({ offset }) => offset);

  const read = store.migrate(root?.type === 'object' ? withoutTorn(root, text) : undefined);
  let content: object | undefined = { ...format.empty?.(), ...read };
  for (let wrong; content && (wrong = wrongValues(format.schema, content)).length > 0;) {
    const node = root && findNodeAtLocation(root, wrong[0]!);
    if (node) faults.push(node.offset);
    // From the end, so that taking an item out of a list does not move the others.
    for (const place of wrong.toReversed()) remove(content, place);
    content = wrong.some(({ length }) => length === 0)
      ? format.empty?.()
      : { ...format.empty?.(), ...content };
  }
  const lists = Object.values(content ?? {}).filter((value) => value && typeof value === 'object');
  return {
    content: content as T | undefined,
    records: lists.reduce((sum: number, list) => sum + Object.keys(list).length, 0),
    place: placeIn(path, text, faults[0] ?? 0),
  };
}

/** A record that does not end as it should may lack any of its keys. */
function withoutTorn(root: Node, text: string): object {
  const isWhole = (node: Node | undefined): boolean =>
    node !== undefined && (node.type !== 'object' || text[node.offset + node.length - 1] === '}');
  for (const property of root.children ?? []) {
    const records = property.children?.[1];
    const whole = records?.children?.filter((each) =>
      isWhole(each.type === 'property' ? each.children?.[1] : each),
    );
    if (whole) Object.assign(records!, { children: whole });
  }
  return structuredClone(getNodeValue(root) as object);
}

/** Each value of the wrong kind, and each object that lacks a value which it needs. */
function wrongValues(schema: v.GenericSchema, content: object): JSONPath[] {
  const places = (v.safeParse(schema, content).issues ?? []).map(({ path = [], input }) =>
    JSON.stringify(path.slice(0, input === undefined ? -1 : undefined).map(({ key }) => key)),
  );
  return [...new Set(places)].map((place) => JSON.parse(place) as JSONPath);
}

function remove(content: object, place: JSONPath): void {
  const key = place.at(-1);
  const owner = place.slice(0, -1).reduce((at: unknown, key) => Object(at)[key], content);
  if (Array.isArray(owner)) owner.splice(Number(key), 1);
  else if (key !== undefined && isObject(owner)) delete owner[key];
}
