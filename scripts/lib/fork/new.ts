import { randomUUID } from 'node:crypto';
import { agentOf, PROVIDERS } from '../agents/registry.ts';
import { loadConfig } from '../config/load.ts';
import type { Caller } from '../conversation/caller.ts';
import { paneOfCaller } from '../live/caller.ts';
import {
  changeLiveTree,
  isOpen,
  type LiveTree,
  loadLiveTree,
  plainView,
} from '../live/live-tree.ts';
import { findProgram } from '../system/programs.ts';
import { focus } from '../tmux/focus.ts';
import type { Place } from '../tmux/open.ts';
import { isParked } from '../tmux/panes.ts';
import { noteFact } from '../tree/facts.ts';
import { checkName, ROOT_NAME } from '../tree/names.ts';
import { addNode, newNode, roots } from '../tree/tree.ts';
import { nameTaken } from './add-node.ts';
import { type Forked, undoingOnFailure } from './fork.ts';
import { environmentFor, programFor } from './inherit.ts';
import { launchNode } from './launch.ts';
import { checkRequest } from './make-plan.ts';
import type { ForkRequest } from './request.ts';
import { openWorkspace, planWorkspace } from './workspace.ts';

export type NewRequest = { name: string } & Pick<
  ForkRequest,
  'prompt' | 'mode' | 'go' | 'dir' | 'worktree' | 'base' | 'agent' | 'model' | 'permissionMode'
>;

/** Starts a conversation with no history, as the root of a tree, with the agent's own defaults. */
export async function startNew(
  request: NewRequest,
  caller: Caller,
): Promise<Omit<Forked, 'parentName'>> {
  checkRequest(request);
  const name = checkName(request.name);
  const liveTree = await loadLiveTree();
  refuseTaken(liveTree, name);
  const env = environmentFor(undefined);
  const provider =
    request.agent ??
    caller.conversation?.provider ??
    PROVIDERS.find((each) => findProgram(agentOf(each).program)) ??
    PROVIDERS[0]!;
  const agent = agentOf(provider);
  const program = programFor(provider, env);
  const launch = agent.withChoices({ options: [] }, request);
  const parts = { name, start: {}, source: { provider, id: randomUUID(), cwd: caller.cwd } };
  const workspace = await planWorkspace(parts, request, caller);
  const { cwd } = workspace;
  const here = paneOfCaller(liveTree, caller);
  const mode = here && !isParked(here) ? (request.mode ?? loadConfig().mode) : 'session';
  const place: Place = here ? { kind: mode, beside: here } : { kind: 'session' };
  const prompt = request.prompt?.trim() ? request.prompt : undefined;

  const made = await undoingOnFailure(async (undo) => {
    const opened =
      workspace.kind === 'worktree' &&
      (await openWorkspace({ ...parts, workspace, provider, launch, env }));
    if (opened) undo.push(opened.undo);
    const seed = await agent.seed({ id: parts.source.id, name, cwd, launch, env, program });
    undo.push(seed.undo);
    if (opened && opened.work) noteFact(seed, 'work', opened.work);
    return changeLiveTree(async (fresh) => {
      refuseTaken(fresh, name);
      // The name now means the new one, and `restore` does not bring both back.
      for (const old of roots(fresh.tree))
        if (old.name === name && name !== ROOT_NAME) old.closed_at ??= new Date().toISOString();
      const node = addNode(fresh.tree, newNode({ id: seed.id, name, provider, mode, cwd }));
      const pane = await launchNode(fresh.tree, node, {
        place,
        launch: (opened && opened.launch) || launch,
        env: (opened && opened.env) || env,
        prompt,
      });
      return { node: plainView(node, 'starting'), pane, notes: opened ? opened.notes : [] };
    });
  });
  return { ...made, shown: request.go === true && (await focus(made.pane, here)) };
}

function refuseTaken(liveTree: LiveTree, name: string): void {
  const rival = roots(liveTree.tree).find((root) => root.name === name && isOpen(liveTree, root));
  if (rival) throw nameTaken(rival);
}
