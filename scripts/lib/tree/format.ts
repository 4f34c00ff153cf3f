import * as v from 'valibot';
import { isObject } from '../system/files.ts';
import type { Format } from '../system/store.ts';
import { type Mode, MODES, type Node } from './node.ts';
import type { Tree } from './tree.ts';

/** forks.json: get-forked's `sessions`, and whatever other keys it has. */
export interface TreeFile {
  tree: Tree;
  rest: Record<string, unknown>;
}

const text = v.nullish(v.string());
const texts = v.array(v.string());

const NODE = v.object({
  name: v.nullish(v.union([v.string(), v.number(), v.boolean()])),
  ...{ parent: text, created_at: text, cwd: text, pane_id: text, provider: text },
  ...{ socket: text, server: text, tag: text, process: text, closed_at: text },
  earlier_ids: v.nullish(texts),
  point: v.nullish(v.object({ bytes: v.number() })),
  launch: v.nullish(
    v.object({ options: texts, model: text, effort: text, permissionMode: text, at: text }),
  ),
});

export interface StoredTree {
  sessions?: Record<string, object>;
}

export const TREE_FORMAT: Format<StoredTree> = {
  migrations: [],
  schema: v.object({ sessions: v.optional(recordOfObjects(NODE)) }),
  empty: () => ({}),
  damaged: 'damaged_file',
};

export function toTreeFile({ sessions = {}, ...rest }: StoredTree): TreeFile {
  const tree: Tree = new Map();
  for (const [id, stored] of Object.entries(sessions)) tree.set(id, toNode(id, stored));
  link(tree);
  return { tree, rest };
}

/** valibot would take a list for an object. */
function recordOfObjects(
  schema: v.GenericSchema<object>,
): v.GenericSchema<unknown, Record<string, object>> {
  const object = v.custom<Record<string, object>>(isObject);
  return v.pipe(
    object,
    v.record(v.string(), v.pipe(object, schema as v.GenericSchema<Record<string, object>>)),
  );
}

export function toStoredTree({ tree, rest }: TreeFile): StoredTree {
  const sessions = Object.fromEntries([...tree.values()].map(({ id, ...stored }) => [id, stored]));
  return { ...rest, sessions };
}

function toNode(id: string, stored: object): Node {
  const node = stored as Node;
  node.id = id;
  node.children = [];
  node.name = String(node.name ?? '').normalize() || id.slice(0, 8);
  node.parent ||= null;
  node.pane_id ||= null;
  node.created_at ??= '';
  node.cwd ??= '';
  if (!MODES.includes(node.mode)) node.mode = modeOf(node.mode);
  // get-forked knows only Claude Code, and names no agent.
  node.provider ||= 'claude';
  return node;
}

const modeOf = (typed: unknown): Mode =>
  MODES.find(
    (mode) => typeof typed === 'string' && typed.normalize('NFKC').toLowerCase().includes(mode),
  ) ?? 'session';

/** `parent` is the truth and `children` follows from it. A cycle is cut where it closes. */
function link(tree: Tree): void {
  const walkOf = new Map<Node, Node>();
  for (const start of tree.values()) {
    for (let node: Node | undefined = start; node && !walkOf.has(node);) {
      walkOf.set(node, start);
      const parent: Node | undefined = tree.get(node.parent ?? '');
      if (parent && walkOf.get(parent) === start) node.parent = null;
      node = parent;
    }
  }
  for (const node of tree.values()) tree.get(node.parent ?? '')?.children.push(node.id);
}
