import { readConversation } from '../agents/read.ts';
import { agentOf } from '../agents/registry.ts';
import type { Caller } from '../conversation/caller.ts';
import { HOOK_ROOM, MOD_ROOM, post } from '../conversation/inbox.ts';
import { maskSecrets } from '../conversation/secrets.ts';
import { currentLaunch } from '../fork/inherit.ts';
import { reviveWorkspace } from '../fork/workspace.ts';
import { loadLiveTree, viewOf } from '../live/live-tree.ts';
import type { Source } from '../live/source.ts';
import { findSource } from '../resolve/resolve.ts';
import { clip, shellLine, shellQuote } from '../system/text.ts';
import { attachCommand } from '../tmux/run.ts';
import { ROOT_NAME } from '../tree/names.ts';
import type { NodeView } from '../tree/node.ts';
import { newNode } from '../tree/tree.ts';

const MESSAGES = 20;
/** Of the reader's room, which leaves enough for the heading. */
const SHARE = 0.85;

export interface Summary {
  node: NodeView;
  digest: string;
  /** Whether the caller's model gets the digest with its next prompt. */
  posted: boolean;
  /** A shell command that opens the whole conversation. */
  resume: string;
}

/** `checkout` where there is no tmux to switch in: the end of that conversation, and the way to it. */
export async function summarize(name: string, caller: Caller): Promise<Summary> {
  const liveTree = await loadLiveTree();
  const source = await findSource(liveTree, name, caller);
  const node = await viewOf(liveTree, source.node ?? newNode({ ...source, name: ROOT_NAME }));
  const digest = await digestOf(source, node.name, caller.viaMod ? MOD_ROOM : HOOK_ROOM);
  const reader = caller.inHook ? caller.conversation : undefined;
  if (reader) post(reader.id, digest);
  return { node, digest, posted: Boolean(reader), resume: await resumeCommand(source, node.name) };
}

async function digestOf({ transcript, id }: Source, name: string, limit: number): Promise<string> {
  const turns = transcript
    ? (await readConversation(transcript, { withoutResults: true })).turns
    : [];
  const said = turns
    .flatMap(({ entries }) => entries)
    .flatMap((entry) =>
      entry.kind === 'user' || entry.kind === 'assistant' ? [`${entry.kind}: ${entry.text}`] : [],
    );
  const last = await Promise.all(
    said.slice(-MESSAGES).map(async (text) => (await maskSecrets(text)).text),
  );

  // The room that short messages leave goes to the long ones.
  let room = SHARE * limit;
  let most = room;
  for (const [at, length] of last
    .map((text) => text.length)
    .sort((a, b) => a - b)
    .entries()) {
    most = Math.floor(room / (last.length - at));
    if (length > most) break;
    room -= length;
  }
  const heading = `The user has switched to the branch "${name}". These are the last ${last.length} of its ${said.length} messages; one that ends in … was cut. forkmux history ${id} has them all.`;
  return [heading, ...last.map((text) => clip(text, most))].join('\n\n');
}

async function resumeCommand(source: Source, name: string): Promise<string> {
  if (source.pane) return attachCommand(source.pane);
  const { id, cwd, live } = source;
  if (live) return shellLine(['forkmux', 'this', `${name}-2`, '--from', id]);
  // The command must have a folder to go to.
  await reviveWorkspace(cwd);
  const agent = agentOf(source.provider);
  const argv = agent.argumentsOf({ id, name, cwd, launch: await currentLaunch(source) });
  return `cd ${shellQuote(cwd)} && ${shellLine([agent.program, ...argv])}`;
}
