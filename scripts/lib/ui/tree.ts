import type { QueueNode } from '../navigate/queue.ts';
import { shortPath } from '../system/paths.ts';
import { harmless, oneLine } from '../system/text.ts';
import { ROOT_NAME } from '../tree/names.ts';
import type { State } from '../tree/node.ts';
import { agentRemark, shortId } from './agents.ts';
import type { Style } from './style.ts';
import { table } from './table.ts';
import { age } from './units.ts';
import { workFacts } from './work.ts';

export const COLOURS = {
  starting: 'cyan',
  busy: 'cyan',
  waiting: 'yellow',
  idle: 'green',
  failed: 'red',
  stopped: 'dim',
} as const satisfies Record<State, keyof Style>;

export function drawTree(
  nodes: QueueNode[],
  style: Style,
  length: 'short' | 'full' = 'full',
): string {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const branches = branchesOf(nodes);
  const isAmbiguous = nodes.filter(({ parent }) => parent === null).length > 1;
  return table(
    nodes.map((node, at) => {
      const parent = byId.get(node.parent ?? '');
      // Among several, "main" would not say which.
      const name =
        isAmbiguous && node.name === ROOT_NAME
          ? `${ROOT_NAME} ${shortId(node)}`
          : harmless(node.name);
      const heading = node.title && node.title !== node.name ? oneLine(node.title, 40) : '';
      const remarks = [
        node.current && style.bold('← you are here'),
        agentRemark(node.provider),
        heading,
        ...workFacts(node, style),
        node.cwd !== parent?.cwd &&
          !(node.changes && node.task) &&
          style.dim(harmless(folderOf(node.cwd))),
        node.task && style.dim(oneLine(node.task, 40)),
        node.detail && oneLine(node.detail.split('\n').at(-1)!),
      ];
      const title = style.dim(branches[at]!) + (node.current ? style.bold(name) : name);
      const state = style[COLOURS[node.state]](node.closed ? 'closed' : node.state);
      if (length === 'short') return [title, state, node.current ? style.bold('← you') : heading];
      return [
        title,
        parent ? node.mode : 'root',
        state,
        age(node.created_at),
        remarks.filter(Boolean).join('  '),
      ];
    }),
  );
}

/** The whole path of a worktree would wrap, and break a table's lines. */
export function folderOf(cwd: string): string {
  const [, inWorktree] = /\/forkmux\/worktrees\/[^/]+\/(.+)/.exec(cwd) ?? [];
  return inWorktree ? `worktree ${inWorktree}` : shortPath(cwd);
}

/** The lines that lead to each node, given parents before children. */
export function branchesOf(nodes: Pick<QueueNode, 'id' | 'parent'>[]): string[] {
  const lastChild = new Map(nodes.map(({ parent, id }) => [parent, id]));
  const indents = new Map<string | null, string>();
  return nodes.map(({ id, parent }) => {
    const indent = indents.get(parent);
    const isLast = lastChild.get(parent) === id;
    indents.set(id, indent === undefined ? '' : indent + (isLast ? '   ' : '│  '));
    return indent === undefined ? '' : indent + (isLast ? '└─ ' : '├─ ');
  });
}
