import { parseJson } from '../system/files.ts';
import { claudeHome } from '../system/paths.ts';
import type { Pane } from '../tmux/panes.ts';
import type { Node } from '../tree/node.ts';
import { lineage, newNode, type Tree } from '../tree/tree.ts';

/** tmux takes about 16 kB in one command. */
const MOST_BYTES = 9000;

interface PaneRecord {
  /** One tmux server can hold the forks of several config folders. */
  home: string;
  line: (Pick<Node, 'id' | 'provider'> & Partial<Node>)[];
}

/** What a fork's pane carries, so that the tree can be rebuilt: its node and those above it. */
export function recordOf(tree: Tree, node: Node): string {
  const line: PaneRecord['line'] = [];
  let bytes = 0;
  for (const { id, name, parent, provider, mode, cwd, created_at, in_place } of lineage(
    tree,
    node,
  )) {
    line.push({ id, name, parent, provider, mode, cwd, created_at, in_place });
    bytes += Buffer.byteLength(JSON.stringify(line.at(-1)));
    if (bytes > MOST_BYTES) break;
  }
  const record: PaneRecord = {
    home: claudeHome(),
    line: line.slice(0, bytes > MOST_BYTES ? -1 : undefined),
  };
  return Buffer.from(JSON.stringify(record)).toString('base64');
}

/** A pane's node and those above it. None if it belongs to another config folder. */
export function nodesOn(pane: Pane): Node[] {
  const record = parseJson<PaneRecord>(Buffer.from(pane.record, 'base64').toString());
  return record?.home === claudeHome() ? record.line.map(newNode) : [];
}
