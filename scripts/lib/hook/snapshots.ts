import { mayBeCorrection } from '../conversation/may-be-correction.ts';
import type { Prompted } from '../history/auto-snapshot.ts';
import { readText } from '../system/files.ts';
import { configPath } from '../system/paths.ts';
import { startWorker } from '../system/workers.ts';

const MOST_WAIT_MS = 5000;

/**
 * Holds a prompt until the files are saved, if it may call for a snapshot. This runs for every
 * prompt, so it only rules prompts out; a detached worker decides.
 */
export async function snapshotBeforePrompt(prompted: Prompted): Promise<void> {
  const everyTurn = /every-turn/i.test(
    `${process.env.FORKMUX_AUTO_SNAPSHOT}${readText(configPath('config.json'))}`,
  );
  if (!everyTurn && !mayBeCorrection(prompted.prompt)) return;
  const { wantsSnapshots } = await import('../history/auto-snapshot.ts');
  if (!wantsSnapshots()) return;

  const worker = startWorker('auto-snapshot', [], ['pipe', 'pipe', 'ignore']);
  worker.ref();
  await new Promise((release) => {
    worker.on('error', release).stdout!.on('data', release).on('close', release);
    worker.stdin!.on('error', release).end(JSON.stringify(prompted));
    setTimeout(release, MOST_WAIT_MS).unref();
  });
  worker.stdout!.destroy();
  worker.unref();
}
