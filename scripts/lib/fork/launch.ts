import { randomUUID } from 'node:crypto';
import { agentOf, AGENTS } from '../agents/registry.ts';
import { recordOf } from '../live/pane-record.ts';
import { noteLocation } from '../live/reconcile.ts';
import { workerArguments } from '../system/workers.ts';
import { openPane, type Place } from '../tmux/open.ts';
import type { Pane } from '../tmux/panes.ts';
import type { Launch, Node } from '../tree/node.ts';
import { pathOf, type Tree } from '../tree/tree.ts';
import { type Environment, programFor } from './inherit.ts';

export interface Opening {
  place: Place;
  launch: Launch;
  env: Environment;
  prompt?: string;
}

/** The one way in which a node gets a pane and an agent. */
export async function launchNode(
  tree: Tree,
  node: Node,
  { place, launch, env, prompt }: Opening,
): Promise<Pane> {
  const { id, name, cwd, provider } = node;
  await agentOf(provider).beforeStart?.({ id, name, cwd, launch });
  const argv = [
    programFor(provider, env),
    ...agentOf(provider).argumentsOf({ id, name, cwd, launch, prompt }),
  ];
  // After /resume, another node can hold the pane that was opened for this one.
  const isTaken = [...tree.values()].some((other) => other !== node && other.tag === id);
  const tag = place.kind === 'respawn' ? place.beside.tag : isTaken ? randomUUID() : id;
  const borrowsPlace = place.kind === 'parked' || (place.kind === 'respawn' && node.in_place);
  const at = new Date().toISOString();
  const pane = await openPane(name, place, {
    argv,
    cwd,
    env,
    tag,
    options: { '@forkmux_node': recordOf(tree, node), '@forkmux_path': pathOf(tree, node) },
    onFailure: ['env', ...placeVariables(env), process.execPath, ...workerArguments('died'), tag],
    afterwards: borrowsPlace ? [process.execPath, ...workerArguments('vacate')] : undefined,
  });
  Object.assign(node, {
    tag,
    launch: { ...launch, at },
    prompted_at: prompt ? at : undefined,
    closed_at: undefined,
  });
  noteLocation(node, pane);
  return pane;
}

/** What a fork's model is told of itself. */
export function introduction(name: string, parent: string): string {
  return `This conversation is now the fork "${name}" of "${parent}", made with forkmux. What came before is shared with the parent, which goes on separately and does not see what follows.`;
}

/** tmux runs a hook with its server's variables, which may be of another account. */
function placeVariables(env: Environment): string[] {
  const homes = Object.values(AGENTS).flatMap(({ homeVariable }) => homeVariable ?? []);
  return ['HOME', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_CACHE_HOME', ...homes].map(
    (name) => `${name}=${env[name] ?? ''}`,
  );
}
