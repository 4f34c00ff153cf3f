import { basename } from 'node:path';
import { AGENTS } from '../agents/registry.ts';
import { checkoutFinder } from '../git/project.ts';
import type { Node } from '../tree/node.ts';

/** Of a root: what its client calls it, and the name of its repository or folder. */
export interface Heading {
  title?: string;
  project?: string;
}

export function headingOf(node: Node, checkoutAt = checkoutFinder()): Heading {
  const { id, provider, cwd, parent, ended, closed_at } = node;
  if (parent !== null) return {};
  // Finding a transcript reads folders, which is too dear for every tree that there ever was.
  const agent = ended || closed_at || !node.socket ? undefined : AGENTS[provider];
  return {
    title: agent?.titleOf?.(id, agent.historyOf(id, cwd)),
    project: basename(checkoutAt(cwd)?.project ?? cwd),
  };
}
