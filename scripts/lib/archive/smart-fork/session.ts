import { readFileSync, statSync } from 'node:fs';
import { findNodeAtLocation, getNodeValue, type JSONPath, type Node } from 'jsonc-parser';
import * as v from 'valibot';
import { ForkmuxError, messageOf, refuseNewer } from '../../system/errors.ts';
import { isObject, parseJson } from '../../system/files.ts';
import { parseValue, placeIn } from '../../system/jsonc.ts';
import { oneLine } from '../../system/text.ts';

/** Of the files in `imported/`, which are smart-fork's sessions with a version. */
export const IMPORTED_VERSION = 1;

const MOST_MEGABYTES = 100;

const maybe = <T>(schema: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, T | undefined> =>
  v.pipe(
    v.nullish(schema),
    v.transform((value) => value ?? undefined),
  );

const name = v.pipe(v.union([v.string(), v.number()], 'expected text'), v.transform(String));
const text = v.string('expected text');

/** Milliseconds, as smart-fork writes them, or seconds or ISO 8601, as scripts do. */
const WANTED_TIME = 'expected milliseconds since 1970 or a time such as 2025-01-31T09:00:00Z';
const time = v.pipe(
  v.union([v.number(), v.string()], WANTED_TIME),
  v.transform((typed) => {
    const [day] = /^\d{4}-\d\d-\d\d/.exec(String(typed)) ?? [];
    // Date.parse would take February 30 for March 2.
    if (day) return new Date(day).toJSON()?.startsWith(day) ? Date.parse(String(typed)) : NaN;
    const number = String(typed).trim() ? Number(typed) : NaN;
    return new Date(number > 1e9 && number < 1e10 ? number * 1000 : number).getTime();
  }),
  v.check((milliseconds) => !Number.isNaN(milliseconds), WANTED_TIME),
);

/** A key in other case would be dropped without a word, and its text with it. */
function object<Entries extends v.ObjectEntries>(
  entries: Entries,
  wanted: string,
): v.GenericSchema<unknown, v.InferOutput<v.ObjectSchema<Entries, string>>> {
  const plain = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, '');
  const keys = new Map(Object.keys(entries).map((key) => [plain(key), key]));
  const respell = (value: unknown): unknown =>
    isObject(value)
      ? Object.fromEntries(
          Object.entries(value).map(([key, inner]) => [keys.get(plain(key)) ?? key, inner]),
        )
      : value;
  return v.pipe(v.unknown(), v.transform(respell), v.object(entries, wanted));
}

const toolCall = object(
  {
    id: v.optional(maybe(name)),
    type: text,
    parameters: v.optional(v.unknown()),
    result: v.optional(v.unknown()),
  },
  'expected a tool call: {"type", "parameters"}',
);
const MESSAGE = 'expected a message: {"content": "…"}';
/** The reply is optional, so one under another name would be lost without a word. */
const misnamed = v.optional(v.never('expected the reply under "assistantMessage"'));
const turn = object(
  {
    ...{ assistant: misnamed, response: misnamed, reply: misnamed },
    id: v.optional(maybe(name)),
    timestamp: v.optional(maybe(time)),
    userMessage: object({ content: text, metadata: v.optional(v.unknown()) }, MESSAGE),
    assistantMessage: v.optional(
      maybe(
        object(
          { content: text, toolCalls: v.optional(maybe(v.array(toolCall, 'expected a list'))) },
          MESSAGE,
        ),
      ),
    ),
  },
  'expected a turn: {"userMessage": {"content": "…"}}',
);
const turns = v.array(turn, 'expected a list of turns');
const session = object(
  {
    version: v.optional(v.unknown()),
    id: v.optional(maybe(name)),
    projectPath: v.optional(maybe(text)),
    createdAt: v.optional(maybe(time)),
    updatedAt: v.optional(maybe(time)),
    summary: v.optional(maybe(text)),
    tags: v.nullish(v.array(name, 'expected a list of tags'), []),
    conversationHistory: turns,
  },
  'expected a list of turns, or a session with "conversationHistory"',
);

export type SmartForkSession = v.InferOutput<typeof session>;

/** Spelled out, so that the library's types do not depend on valibot. */
export interface SessionTurn {
  id?: string;
  timestamp?: number;
  userMessage: { content: string; metadata?: unknown };
  assistantMessage?: {
    content: string;
    toolCalls?: { id?: string; type: string; parameters?: unknown; result?: unknown }[];
  };
}

/** Reads a session of smart-fork's, or a bare list of its turns. An error names the place. */
export function readSession(path: string): SmartForkSession {
  try {
    return sessionIn(path, contentAt(path));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new ForkmuxError('bad_conversation', `${path} is nested too deeply. Correct the file.`);
  }
}

function sessionIn(path: string, content: string): SmartForkSession {
  // The tolerant parser is many times slower, so a clean file does without it.
  let root: Node | undefined;
  const tree = (): Node | undefined => (root ??= parseValue(path, content));
  const value: unknown = parseJson(content) ?? (tree() && getNodeValue(root!));
  const isBare = Array.isArray(value);
  refuseNewer(path, (value as SmartForkSession | undefined)?.version, IMPORTED_VERSION);
  const result = v.safeParse(session, isBare ? { conversationHistory: value } : value, {
    abortEarly: true,
  });
  if (result.success) return result.output;

  const [{ path: steps = [], message, input }] = result.issues;
  const keys = steps.slice(isBare ? 1 : 0).map(({ key }) => key) as JSONPath;
  const node = tree() && nearestNode(root!, keys);
  const where = keys.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`)).join('');
  const found =
    input === undefined
      ? 'is missing'
      : `is ${oneLine(JSON.stringify(node ? getNodeValue(node) : input), 40)}`;
  throw new ForkmuxError(
    'bad_conversation',
    `${placeIn(path, content, node?.offset ?? 0)}: ${where || 'the content'} ${found}; ${message}. Correct the file.`,
  );
}

function contentAt(path: string): string {
  try {
    if (statSync(path).size > MOST_MEGABYTES * 1e6)
      throw new Error(`it is over ${MOST_MEGABYTES} MB`);
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new ForkmuxError(
      'unreadable',
      `Cannot read ${path}: ${messageOf(error)}. Give a JSON file of smart-fork's turns, saved in UTF-8.`,
    );
  }
}

function nearestNode(root: Node, keys: JSONPath): Node {
  return findNodeAtLocation(root, keys) ?? nearestNode(root, keys.slice(0, -1));
}
