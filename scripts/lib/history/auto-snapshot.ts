import { readConversation } from '../agents/read.ts';
import { agentOf } from '../agents/registry.ts';
import { loadConfig } from '../config/load.ts';
import type { Provider, Transcript } from '../conversation/model.ts';
import { readSnapshots } from '../git/snapshots.ts';
import { sizeOf } from '../system/files.ts';
import { poll } from '../system/wait.ts';
import { filesIn, type Moment, snapshotBefore } from './snapshot.ts';

export interface Prompted {
  provider: Provider;
  id: string;
  cwd: string;
  prompt: string;
}

/** Throws if they are wanted and cannot be kept, since nobody would hear of that from a worker. */
export function wantsSnapshots(): boolean {
  if (loadConfig().autoSnapshot === false) return false;
  readSnapshots();
  return true;
}

/**
 * Saves the snapshot that a prompt calls for, if any. The prompt is held until `release`, which
 * comes as soon as the files are safe and before anything that is slow or takes a lock.
 */
export async function autoSnapshot(prompted: Prompted, release: () => void): Promise<void> {
  const { provider, id, cwd, prompt } = prompted;
  const { autoSnapshot: setting } = loadConfig();
  if (!setting) return;
  const path = agentOf(provider).historyOf(id, cwd);
  const bytes = path ? sizeOf(path) : 0;
  const files = await filesIn(cwd).catch(() => undefined);
  release();

  const { isCorrection } = await import('../conversation/correction.ts');
  const event = (await isCorrection(prompt)) ? 'correction' : 'turn';
  if (event === 'turn' && setting !== 'every-turn') return;
  const history = path ? await historyBefore(prompted, { provider, id, path }, bytes) : undefined;
  if (files || history?.conversation?.turns.length) {
    await snapshotBefore(event, prompted, { files, conversation: undefined, ...history });
  }
}

/**
 * When the prompt was sent, the transcript may have lacked the end of the last reply, or still had
 * rewound turns. Once the prompt is on disk, the turn before it settles both.
 */
async function historyBefore(
  { prompt, cwd }: Prompted,
  then: Transcript,
  bytes: number,
): Promise<Omit<Moment, 'files'>> {
  const { provider, id } = then;
  const current = (): Transcript => ({
    ...then,
    path: agentOf(provider).historyOf(id, cwd) ?? then.path,
  });
  let seen = 0;
  const settled = await poll(
    async () => {
      const transcript = current();
      if (seen === (seen = sizeOf(transcript.path))) return undefined;
      const conversation = await readConversation(transcript, { withoutResults: true });
      const at = conversation.turns.findLastIndex((turn) => turn.prompt.trim() === prompt.trim());
      const isNew =
        at >= 0 && (transcript.path !== then.path || conversation.turns[at]!.end.bytes > bytes);
      if (!isNew) return undefined;
      const turns = conversation.turns.slice(0, at);
      const end = turns.at(-1)?.end;
      return {
        conversation: { ...conversation, turns },
        bytes: end && !end.path ? end.bytes : bytes,
      };
    },
    { seconds: 3, every: 150 },
  );
  if (settled) return settled;
  return {
    bytes,
    conversation: await readConversation(current(), { upTo: { bytes }, withoutResults: true }),
  };
}
