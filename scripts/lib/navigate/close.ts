import { execa } from 'execa';
import { agentOf, AGENTS } from '../agents/registry.ts';
import type { Caller } from '../conversation/caller.ts';
import { leaveNotice } from '../conversation/inbox.ts';
import { mailTo } from '../conversation/mod-files.ts';
import { currentLaunch, environmentFor, programFor } from '../fork/inherit.ts';
import { callerAt, paneLeft, paneOfCaller } from '../live/caller.ts';
import { changeLiveTree, isOpen, type LiveTree, plainView, statusOf } from '../live/live-tree.ts';
import { isFromGetForked } from '../live/reconcile.ts';
import { sourceOf } from '../live/source.ts';
import { findNode, findSource } from '../resolve/resolve.ts';
import { ForkmuxError } from '../system/errors.ts';
import { vacate } from '../tmux/focus.ts';
import type { Pane } from '../tmux/panes.ts';
import { ROOT_NAME } from '../tree/names.ts';
import type { Node, NodeView } from '../tree/node.ts';
import { lineage, parentOf, subtree } from '../tree/tree.ts';

export interface CloseRequest {
  /** By default, the fork that `from` or the caller is in. */
  name?: string;
  /** More forks to close with it. If one cannot be closed, none is. */
  others?: string[];
  from?: string;
  /** Close the open forks below it too. */
  force?: boolean;
}

export interface Closing {
  /** Each fork that was asked for, followed by those below it. */
  closed: NodeView[];
  /** A root that `new` started has none. */
  parent?: NodeView;
  /**
   * Ends the panes, and with them this process if it runs in one: call it last. The user then has
   * no time to read its answer, so `news` goes to the conversation that they come to.
   */
  finish(news?: string): Promise<void>;
}

/** Marks a fork closed. Its transcript and its node stay, so that it can be reopened. */
export function close(request: CloseRequest, caller: Caller): Promise<Closing> {
  return changeLiveTree(async (liveTree) => {
    const named = await closable(liveTree, request, caller);
    const node = named[0]!;
    const nodes = [...new Set(named.flatMap((each) => subtree(liveTree.tree, each)))].filter(
      (each) => !each.closed_at || isOpen(liveTree, each),
    );
    const panes = nodes.flatMap((each) => ownPane(liveTree, each) ?? []);
    for (const each of nodes) {
      const at = new Date().toISOString();
      const source = sourceOf(liveTree, each);
      if (source.live && each.launch)
        each.launch = { ...(await currentLaunch(source, caller)), at };
      each.closed_at = at;
    }
    const jobs = nodes
      .flatMap((each) => statusOf(liveTree, each).live ?? [])
      .filter(({ background }) => background);
    const parent = parentOf(liveTree.tree, node);
    const line = named.flatMap((each) => lineage(liveTree.tree, each));
    // The parent of a fork made by `to` is seldom open.
    const refuge = [
      ...line.map((each) => statusOf(liveTree, each).pane),
      ...line.map((each) => paneLeft(liveTree, each)),
    ].find((pane) => pane && !pane.dead && !panes.includes(pane));
    const own = paneOfCaller(liveTree, callerAt(caller, request.from));
    return {
      closed: nodes.map((each) => plainView(each, 'stopped')),
      parent: parent && plainView(parent, statusOf(liveTree, parent).state),
      async finish(news) {
        const next = liveTree.running.find(({ pane }) => pane && pane === refuge);
        if (news && next && own && panes.includes(own)) {
          if (next.report) mailTo(next.pid, { notice: news });
          else leaveNotice(next.id, news);
        }
        for (const { id, provider } of nodes) AGENTS[provider]?.afterStart?.(id);
        await vacate(liveTree.panes, panes, refuge, own);
        // Last, since this command may be running inside one of them.
        for (const { provider, background, pid } of jobs) {
          const stop = agentOf(provider).stopArguments!(background!);
          await execa(programFor(provider, environmentFor(pid)), stop, {
            reject: false,
            detached: true,
            stdio: 'ignore',
          });
        }
      },
    };
  });
}

/** The nodes that a request means, if nothing stands in the way of closing them. */
export async function closable(
  liveTree: LiveTree,
  { name, others = [], from, force }: CloseRequest,
  caller: Caller,
): Promise<Node[]> {
  const nodes =
    name === undefined
      ? [(await findSource(liveTree, from, caller)).node]
      : await Promise.all([name, ...others].map((ref) => findNode(liveTree, ref, caller, from)));
  return nodes.map((node) => checked(liveTree, node, (child) => force || nodes.includes(child)));
}

function checked(
  liveTree: LiveTree,
  node: Node | undefined,
  goesToo: (child: Node) => boolean,
): Node {
  const isStartedByNew = node?.tag && (node.first_name ?? node.name) !== ROOT_NAME;
  if (!node || !(parentOf(liveTree.tree, node) || isStartedByNew)) {
    throw new ForkmuxError(
      'at_root',
      'This is the root of its tree, not a fork. Give the name of a fork to close; forkmux tree lists them.',
    );
  }
  const children = subtree(liveTree.tree, node)
    .slice(1)
    .filter((child) => isOpen(liveTree, child));
  if (node.closed_at && !isOpen(liveTree, node) && children.length === 0) {
    throw new ForkmuxError(
      'already_closed',
      `"${node.name}" is already closed. forkmux checkout ${node.name} reopens it.`,
    );
  }
  if (!children.every(goesToo)) {
    const names = children.map((child) => child.name).join(', ');
    throw new ForkmuxError(
      'open_children',
      `"${node.name}" has open forks: ${names}. Close them first, or all at once with --force.`,
    );
  }
  const foreign = [node, ...children].find(
    (each) =>
      isOpen(liveTree, each) &&
      !ownPane(liveTree, each) &&
      !statusOf(liveTree, each).live?.background,
  );
  if (foreign) {
    throw new ForkmuxError(
      'not_ours',
      `"${foreign.name}" runs in a terminal that forkmux did not open. End it there with /exit, or go back with /resume ${foreign.parent}.`,
    );
  }
  return node;
}

/** A node's pane, if forkmux or get-forked opened it and it still holds that conversation. */
function ownPane(liveTree: LiveTree, node: Node): Pane | undefined {
  const { pane } = statusOf(liveTree, node);
  if (!pane || (node.tag && pane.tag === node.tag)) return pane;
  const isAsStored =
    pane.id === node.pane_id ||
    (node.mode === 'session' && pane.sessionName === node.name.replaceAll('.', '_'));
  return isFromGetForked(node) && isAsStored ? pane : undefined;
}
