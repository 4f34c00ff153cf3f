import { readConversation } from '../agents/read.ts';
import { agentOf } from '../agents/registry.ts';
import { loadConfig } from '../config/load.ts';
import { mayBeCorrection } from '../conversation/may-be-correction.ts';
import type { Conversation, Provider, Turn } from '../conversation/model.ts';
import type { Checkpoint } from '../git/checkpoints.ts';
import type { Repository } from '../git/repository.ts';
import { captureFiles } from '../git/shadow/capture.ts';
import { endOf } from '../git/timeline.ts';
import { sizeOf } from '../system/files.ts';
import { poll } from '../system/wait.ts';
import { type Moment, momentOf, snapshotBefore } from './snapshot.ts';

interface Prompted {
  provider: Provider;
  id: string;
  cwd: string;
  prompt: string;
  at: number;
}

/** Saves the snapshot that a prompt calls for, if any. Its files are those of the prompt's checkpoint. */
export async function autoSnapshot(
  prompted: Prompted,
  repository: Repository | undefined,
  checkpoint: Checkpoint | undefined,
): Promise<void> {
  const { prompt, at } = prompted;
  const { autoSnapshot: setting } = loadConfig();
  if (!setting || (setting !== 'every-turn' && !mayBeCorrection(prompt))) return;
  const now = repository && (await captureFiles(repository));
  const then = checkpoint ?? (now && { ...now, overtaken: now.changedAt > at || undefined });

  const { isCorrection } = await import('../conversation/correction.ts');
  const event = (await isCorrection(prompt)) ? 'correction' : 'turn';
  if (event === 'turn' && setting !== 'every-turn') return;
  const conversation = await historyBefore(prompted);
  const files = repository && (await momentOf(repository, await captureFiles(repository), then));
  if (files || conversation?.turns.length) {
    const moment: Moment = { ...files, conversation, end: conversation?.turns.at(-1)?.end };
    await snapshotBefore(event, prompted, moment);
  }
}

/**
 * When the prompt was sent, the transcript may have lacked the end of the last reply, or still had
 * rewound turns. Once the prompt is on disk, the turn before it settles both.
 */
async function historyBefore({
  provider,
  id,
  cwd,
  prompt,
  at,
}: Prompted): Promise<Conversation | undefined> {
  const isPrompt = (turn: Turn): boolean =>
    turn.prompt.trim().startsWith(prompt.trim()) && (!turn.complete || endOf(turn) > at - 250);
  let conversation: Conversation | undefined;
  let seen = 0;
  const found = await poll(
    async () => {
      const path = agentOf(provider).historyOf(id, cwd);
      if (!path || seen === (seen = sizeOf(path))) return undefined;
      conversation = await readConversation({ provider, id, path }, { withoutResults: true });
      return conversation.turns.findLast(isPrompt);
    },
    { seconds: 3, every: 150 },
  );
  const isEarlier = (turn: Turn): boolean =>
    found ? turn.number < found.number : !(endOf(turn) > at);
  return conversation && { ...conversation, turns: conversation.turns.filter(isEarlier) };
}
