import type { ChildProcess } from 'node:child_process';
import type { HookEvent } from '../agents/hook.ts';
import { collectNotices } from '../conversation/inbox.ts';
import { mayBeCorrection } from '../conversation/may-be-correction.ts';
import type { Happening } from '../history/record.ts';
import { messageOf } from '../system/errors.ts';
import { isDamagedStore } from '../system/store.ts';
import { harmless } from '../system/text.ts';
import { startWorker } from '../system/workers.ts';

/** More than any correction is judged by, and less than a pipe holds, so the write never waits. */
const MOST_PROMPT = 10_000;

/** The mod passes several events at once, and one worker must take them in order. */
let worker: ChildProcess | undefined;

/** Has a worker record the files, and save any snapshot that a prompt calls for. It returns at once. */
export function recordEvent({ kind, caller, prompt, source, at }: HookEvent): void {
  if (!kind || kind === 'end' || source === 'compact') return;
  const { provider, id, pid } = caller.conversation!;
  const happening: Happening = {
    ...{ kind, provider, id, pid, cwd: caller.cwd, prompt: prompt.slice(0, MOST_PROMPT) },
    at: at ?? Math.round(Date.now() - process.uptime() * 1000),
    watch: !caller.viaMod,
  };
  if (!worker) {
    worker = startWorker('checkpoint', [], ['pipe', 'ignore', 'ignore']);
    worker.stdin?.on('error', () => {});
  }
  worker.stdin?.write(`${JSON.stringify(happening)}\n`);
}

/** What workers have left for the user, and whether a correction will go without its snapshot. */
export async function noticesFor({ caller, prompt }: HookEvent): Promise<string | undefined> {
  const notices = new Set(collectNotices(caller.conversation!.id));
  try {
    if (mayBeCorrection(prompt)) (await import('../history/settings.ts')).wantsSnapshots();
  } catch (error) {
    if (isDamagedStore(error)) notices.add(`forkmux saves no snapshots: ${messageOf(error)}`);
  }
  return harmless([...notices].join('\n')) || undefined;
}
