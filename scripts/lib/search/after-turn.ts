import { createHash } from 'node:crypto';
import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { AGENTS } from '../agents/registry.ts';
import { loadConfig } from '../config/load.ts';
import { codeOf } from '../system/errors.ts';
import { replaceFile } from '../system/files.ts';
import { cachePath } from '../system/paths.ts';
import { pause } from '../system/wait.ts';
import { startWorker } from '../system/workers.ts';

/** A worker waits this long at most for the turns to stop ending. A claim twice as old is a dead one's. */
const PATIENCE_MS = 10_000;
/** A turn's last records reach the disk only after its hook has fired. */
const QUIET_MS = 2500;

/** A worker sees only the transcripts that its own variables name. */
function pathOf(name: 'claim' | 'asked'): string {
  const folders = Object.values(AGENTS).flatMap((agent) => agent.transcriptFolders());
  return cachePath(
    'index',
    `${name}-${createHash('sha1').update(folders.join()).digest('hex').slice(0, 8)}`,
  );
}

const ageOf = (path: string): number =>
  Math.abs(Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? -Infinity));

/** Has a worker index a turn that just ended. Turns that end together share one. */
export function indexAfterTurn(): void {
  if (!loadConfig().backgroundIndexing) return;
  replaceFile(pathOf('asked'), '');
  const claim = pathOf('claim');
  if (existsSync(claim) && ageOf(claim) > 2 * PATIENCE_MS) rmSync(claim, { force: true });
  try {
    writeFileSync(claim, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return;
    throw error;
  }
  startWorker('index', ['--after-turn']);
}

/** The worker's side: runs `work` once all the turns that it answers for are on disk. */
export async function afterTurns(work: () => Promise<unknown>): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  const left = (): number => Math.max(0, QUIET_MS - ageOf(pathOf('asked')));
  while (left() > 0 && Date.now() < deadline) await pause(left());
  // From here on a turn starts another worker.
  rmSync(pathOf('claim'), { force: true });
  await pause(left());
  await work();
}
