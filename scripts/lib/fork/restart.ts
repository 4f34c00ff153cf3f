import type { TrueHistory } from '../agents/agent.ts';
import { agentOf } from '../agents/registry.ts';
import { changeLiveTree, statusOf } from '../live/live-tree.ts';
import { environmentFor, programFor } from './inherit.ts';
import { launchNode } from './launch.ts';

/** Starts a fork again, in the same pane, from the history that its parent really had. */
export async function restart(id: string, { parent, history, prompt }: TrueHistory): Promise<void> {
  const { tree, node, pane, live } = await changeLiveTree((liveTree) => {
    const node = liveTree.tree.get(id)!;
    node.point = { bytes: history?.bytes ?? 0 };
    return { tree: liveTree.tree, node, ...statusOf(liveTree, node) };
  });
  const { cwd, provider, launch = { options: [] } } = node;
  const env = environmentFor(live?.pid);
  await agentOf(provider).seed({
    id,
    cwd,
    launch,
    env,
    program: programFor(provider, env),
    history: history && { provider, id: parent.id, path: history.path },
    point: history,
  });
  // This ends the very process that runs it, so the lock has to be free by now.
  await launchNode(tree, node, { place: { kind: 'respawn', beside: pane! }, launch, env, prompt });
}
