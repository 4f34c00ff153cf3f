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

const isText = (value: unknown): boolean => typeof value === 'string';
const isTexts = (value: unknown): boolean => Array.isArray(value) && value.every(isText);
const TEXT_KEYS = 'parent created_at cwd pane_id provider socket server tag process closed_at';
const SHAPES = new Map<string, (value: unknown) => boolean>([
  ...TEXT_KEYS.split(' ').map((key) => [key, isText] as const),
  ['name', (name) => typeof name !== 'object'],
  ['earlier_ids', isTexts],
  ['point', (point) => isObject(point) && typeof point.bytes === 'number'],
  [
    'launch',
    (launch) =>
      isObject(launch) &&
      isTexts(launch.options) &&
      isTexts([launch.model, launch.effort, launch.permissionMode, launch.at].map((v) => v ?? '')),
  ],
]);

/** Every command reads every node. A schema for each would add a quarter of a Node start per 1,000. */
const SESSIONS = v.pipe(
  v.custom<Record<string, object>>(isObject),
  v.rawCheck(({ dataset, addIssue }) => {
    const refuse = (...keys: string[]): void =>
      addIssue({ path: keys.map((key) => ({ key })) as [v.IssuePathItem] });
    const nodes = dataset.typed ? dataset.value : {};
    for (const id in nodes) {
      const node = nodes[id];
      if (!isObject(node)) refuse(id);
      else
        for (const key in node)
          if (node[key] !== null && SHAPES.get(key)?.(node[key]) === false) refuse(id, key);
    }
  }),
);

export interface StoredTree {
  sessions?: Record<string, object>;
}

export const TREE_FORMAT: Format<StoredTree> = {
  migrations: [],
  schema: v.object({ sessions: v.optional(SESSIONS) }),
  empty: () => ({}),
  damaged: 'damaged_file',
};

export function toTreeFile({ sessions = {}, ...rest }: StoredTree): TreeFile {
  const tree: Tree = new Map();
  for (const id in sessions) tree.set(id, toNode(id, sessions[id]!));
  link(tree);
  return { tree, rest };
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
