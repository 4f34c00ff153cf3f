import { readConversation } from '../agents/read.ts';
import { agentOf } from '../agents/registry.ts';
import type { Caller } from '../conversation/caller.ts';
import type { Provider } from '../conversation/model.ts';
import { readLiveTree } from '../live/live-tree.ts';
import { ForkmuxError } from '../system/errors.ts';
import { findSource, transcriptIn } from './resolve.ts';

export interface Resolution {
  provider: Provider;
  native_session_id: string;
  t3_thread_id: string | null;
  cwd: string | null;
  model: string | null;
  /** The last turn whose reply has ended. */
  boundary: { turn: number; id: string; timestamp: string } | null;
  /** The agent's own command that forks it, to be run in `cwd`. */
  launch_argv: string[];
  title: string | null;
  transcript: string;
}

/** What a fork's name, a pane or any id stands for. Nothing is changed. */
export async function describeRef(ref: string, caller: Caller): Promise<Resolution> {
  const source = await findSource(await readLiveTree(), ref, caller);
  const { thread: t3 } = source;
  const transcript = transcriptIn(source);
  const { provider, id, path } = transcript;
  const agent = agentOf(provider);
  const conversation = await readConversation(transcript, { withoutResults: true });
  const last = conversation.turns.findLast(({ complete }) => complete);
  if (conversation.turns.length === 0 && conversation.skippedLines > 0) {
    throw new ForkmuxError(
      'unreadable',
      `${path} is damaged: no turn in it can be read. Restore it from a backup.`,
    );
  }
  const cwd = t3?.cwd ?? conversation.cwd;
  return {
    provider,
    native_session_id: id,
    t3_thread_id: t3?.id ?? null,
    cwd: cwd ?? null,
    model: conversation.model ?? t3?.model ?? null,
    boundary: last ? { turn: last.number, id: last.id, timestamp: last.timestamp } : null,
    launch_argv: [
      process.env[agent.programVariable] || agent.program,
      ...agent.nativeFork(transcript, cwd),
    ],
    title: t3?.title ?? conversation.title ?? null,
    transcript: path,
  };
}
