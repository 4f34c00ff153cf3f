import { rmSync } from 'node:fs';
import { agentOf } from '../agents/registry.ts';
import { post } from '../conversation/inbox.ts';
import { messageOf } from '../system/errors.ts';
import { parseJson, readText } from '../system/files.ts';
import { processes } from '../system/processes.ts';
import { poll } from '../system/wait.ts';
import { tell } from '../tmux/messages.ts';
import { copyToFolder, planCopy } from './copy.ts';
import type { Deferred } from './deferred.ts';
import { performMove } from './move.ts';

/** Copies or moves a conversation at its own request, which cannot be done until that has ended. */
export async function main([path]: string[]): Promise<void> {
  const work = parseJson<Deferred>(readText(path!))!;
  rmSync(path!);
  const { conversation, pane } = work.caller;
  try {
    await poll(() => !processes.info(work.pid), { seconds: 20, every: 10 });
    await ('move' in work ? performMove(work.move) : copyAtNotice(work));
  } catch (error) {
    const text = `forkmux could not ${'move' in work ? 'move' : 'copy'} this conversation: ${messageOf(error)}`;
    if (pane) await tell(pane, text).catch(() => {});
    if (conversation) post(conversation.id, `Tell the user: ${text}`);
  }
}

async function copyAtNotice(work: Extract<Deferred, { id: string }>): Promise<void> {
  const { copy, id, bytes, since, pid: hook, caller } = work;
  const { fork, ...rest } = await planCopy(copy, caller);
  const length = await agentOf(fork.provider).seedCheck?.lengthAfter({
    parent: fork.source,
    bytes,
    since,
    hook,
  });
  const start = { ...fork.start, point: { bytes: length ?? bytes } };
  await copyToFolder({ ...rest, fork: { ...fork, id, start } });
}
