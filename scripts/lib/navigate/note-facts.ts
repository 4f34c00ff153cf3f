import { readConversation } from '../agents/read.ts';
import { agentOf } from '../agents/registry.ts';
import { summaryOf } from '../git/work/summary.ts';
import { ownWorktree } from '../git/worktree/owner.ts';
import { poll } from '../system/wait.ts';
import { dropFact, factReader, isOutOfDate, noteFact, noteTask } from '../tree/facts.ts';
import { readTree } from '../tree/file.ts';
import type { Node } from '../tree/node.ts';

/** After a turn: what `queue` shows of that conversation, and of its open forks, which it may have left behind. */
export async function noteFactsAfterTurn(id: string, recorded: string | undefined): Promise<void> {
  const { tree } = readTree();
  const node = tree.get(id);
  if (!node) return;
  const factsOf = factReader();
  if (node.parent && !factsOf(node).task) await findTask(node);
  if (node.parent || ownWorktree(node)) await noteWork(node, (root) => root === recorded);
  for (const child of node.children
    .map((each) => tree.get(each)!)
    .filter(({ closed_at }) => !closed_at)) {
    const { work } = factsOf(child);
    if (work) await noteWork(child, (root) => root === recorded || !isOutOfDate(work));
  }
}

/** A fork that shares its parent's worktree has none of its own. */
export async function noteWork(
  node: Node,
  isKnown: (root: string) => boolean = () => false,
): Promise<void> {
  if (readTree().tree.get(node.parent ?? '')?.cwd === node.cwd) return;
  const work = await summaryOf(node.cwd, isKnown).catch(() => undefined);
  if (work) noteFact(node, 'work', work);
  else dropFact(node, 'work');
}

async function findTask(node: Node): Promise<void> {
  const { provider, id, cwd, created_at } = node;
  const find = async (): Promise<string | undefined> => {
    const path = agentOf(provider).historyOf(id, cwd);
    const turns = path
      ? (await readConversation({ provider, id, path }, { withoutResults: true })).turns
      : [];
    return turns.find(
      ({ timestamp, prompt }) => prompt && Date.parse(timestamp) >= Date.parse(created_at),
    )?.prompt;
  };
  // A quick turn can end before any of it is on disk.
  const prompt = await poll(find, { seconds: 1, every: 500 });
  if (prompt) noteTask(node, prompt);
}
