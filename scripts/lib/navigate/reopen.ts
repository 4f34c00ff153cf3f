import { agentOf } from '../agents/registry.ts';
import { currentLaunch, environmentFor, programFor } from '../fork/inherit.ts';
import { launchNode } from '../fork/launch.ts';
import { reviveWorkspace } from '../fork/workspace.ts';
import { environmentIn } from '../git/worktree/paths.ts';
import { changeLiveTree, isOpen, type LiveTree } from '../live/live-tree.ts';
import { followContinuations } from '../live/reconcile.ts';
import { sourceOf } from '../live/source.ts';
import { storedConversation } from '../resolve/history.ts';
import { ForkmuxError } from '../system/errors.ts';
import { isFolder } from '../system/files.ts';
import type { Place } from '../tmux/open.ts';
import type { Pane } from '../tmux/panes.ts';
import { freeName } from '../tree/names.ts';
import type { Node } from '../tree/node.ts';
import { family, rekey, renameNode } from '../tree/tree.ts';

class FolderGone extends ForkmuxError {
  constructor(readonly node: Node) {
    super(
      'no_folder',
      `The folder of "${node.name}", ${node.cwd}, is gone. Fork it into another with forkmux to ${node.id} --dir FOLDER.`,
    );
  }
}

/**
 * `changeWorld` for a change that may reopen a node. A worktree that was removed is brought back
 * with the lock released, since its setup command can take minutes.
 */
export async function reopening<T>(change: (liveTree: LiveTree) => Promise<T>): Promise<T> {
  return changeLiveTree(change).catch(async (error: unknown) => {
    if (!(error instanceof FolderGone)) throw error;
    await reviveWorkspace(error.node.cwd);
    return changeLiveTree(change);
  });
}

/** Opens a stopped node's conversation again, as it was last run. Call it within `reopening`. */
export async function reopen(
  liveTree: LiveTree,
  node: Node,
  place: Place,
  envPid?: number,
): Promise<Pane> {
  followContinuations(liveTree.tree, node);
  const { id, name, cwd, provider } = node;
  if (!isFolder(cwd)) throw new FolderGone(node);
  const source = sourceOf(liveTree, node);
  const launch = await currentLaunch(source);
  const env = environmentIn(cwd, environmentFor(envPid));
  // A conversation that never had a history opens empty. One that lost it must not pass for that.
  if (!source.transcript && (node.point?.bytes || !node.launch || node.children.length > 0)) {
    const past = await storedConversation(id).catch(() => undefined);
    if (past) {
      const history = past.transcript;
      const seed = await agentOf(provider).seed({
        id,
        name,
        cwd,
        launch,
        env,
        program: programFor(provider, env),
        history,
      });
      // Codex chooses the id of every thread that it stores.
      if (seed.id !== id) rekey(liveTree.tree, node, seed.id);
    } else if (node.point?.bytes || !node.launch) {
      throw new ForkmuxError(
        'no_history',
        `The transcript of "${name}" (${id}) is gone and was not archived, so it cannot be reopened.`,
      );
    }
  }

  const others = family(liveTree.tree, node).filter(
    (other) => other !== node && isOpen(liveTree, other),
  );
  const isTaken = (name: string): boolean => others.some((other) => other.name === name);
  if (node.parent && isTaken(name)) renameNode(node, freeName(name, isTaken));
  const pane = await launchNode(liveTree.tree, node, { place, launch, env });
  liveTree.panes.push(pane);
  return pane;
}
