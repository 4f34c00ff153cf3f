import { existsSync } from 'node:fs';
import { linesFromEnd } from '../agents/jsonl/tail.ts';
import { agentOf } from '../agents/registry.ts';
import { loadConfig } from '../config/load.ts';
import { leaveNotice } from '../conversation/inbox.ts';
import type { Provider } from '../conversation/model.ts';
import { checkpointStore, readCheckpoints } from '../git/checkpoints.ts';
import { areCheckpointsOn, isExcluded, projectAt } from '../git/coverage.ts';
import { recordCheckpoint } from '../git/record.ts';
import { isUnsettled, withWriter } from '../git/write/writer.ts';
import { noteFactsAfterTurn } from '../navigate/note-facts.ts';
import { bestEffort, messageOf } from '../system/errors.ts';
import { readText, replaceFile, sizeOf } from '../system/files.ts';
import { onWarning } from '../system/output.ts';
import { cachePath } from '../system/paths.ts';
import { pause } from '../system/wait.ts';
import { autoSnapshot } from './auto-snapshot.ts';
import { keepWithinLimits } from './limits.ts';

/** A turn that has written nothing for this long is left to the next prompt. */
const SILENCE_MS = 30 * 60_000;

/** An event of a conversation, as its hook saw it. */
export interface Happening {
  kind: 'start' | 'prompt' | 'stop';
  /** Milliseconds since the epoch. */
  at: number;
  provider: Provider;
  id: string;
  pid?: number;
  cwd: string;
  prompt: string;
  /** No event will come if the turn is interrupted. */
  watch?: boolean;
}

/** Resolves once the files are recorded. What else the event calls for goes on. */
export async function followEvent(given: Happening): Promise<void> {
  const { kind, provider, id, at } = given;
  // A hook is told where the agent's shell is, which may have left the project.
  const open = agentOf(provider)
    .running([])
    .find((each) => each.id === id);
  const happening = { ...given, cwd: open?.cwd ?? given.cwd };
  const tell = (error: unknown): void =>
    tellOnce(happening, `forkmux could not record the files: ${messageOf(error)}`);
  onWarning((text) => leaveNotice(id, `forkmux: ${text}`));
  try {
    if (isExcluded(happening.cwd)) return;
    const repository = await projectAt(happening.cwd);
    if (repository && isUnsettled(repository.common))
      await withWriter(repository.common, async () => {});
    const checkpoint =
      repository && areCheckpointsOn()
        ? await recordCheckpoint(id, repository, kind, at)
        : undefined;
    if (kind === 'stop' && checkpoint) keepWithinLimits(checkpoint.common).catch(tell);
    if (kind === 'stop') noteFactsAfterTurn(id, checkpoint?.root).catch(tell);
    if (kind === 'prompt') autoSnapshot(happening, repository, checkpoint).catch(tell);
    if (kind === 'prompt' && checkpoint && given.watch) followInterruption(happening).catch(tell);
  } catch (error) {
    tell(error);
  }
}

/** Nobody waits for a worker, so what goes wrong is left for the next prompt. */
function tellOnce({ id, cwd }: Happening, notice: string): void {
  const told = cachePath('told', encodeURIComponent(id));
  // Every command that the user runs names a mistake in their settings.
  const hasSettings = bestEffort(() => [areCheckpointsOn(), { ...loadConfig().checkpoints }]);
  if (!hasSettings || !existsSync(cwd) || readText(told) === notice) return;
  leaveNotice(id, notice);
  replaceFile(told, notice);
}

async function followInterruption(happening: Happening): Promise<void> {
  const at = await interruptionOf(happening);
  if (at) await followEvent({ ...happening, kind: 'stop', at });
}

/** No hook fires for an interruption, so this watches the transcript until the turn is over. */
async function interruptionOf({
  provider,
  id,
  cwd,
  pid,
  at,
}: Happening): Promise<number | undefined> {
  const agent = agentOf(provider);
  const records = checkpointStore(id).path;
  let path: string | undefined;
  let [recorded, written, heard] = [0, 0, Date.now()];
  for (; Date.now() - heard < SILENCE_MS; await pause(150)) {
    const hasNews = recorded !== (recorded = sizeOf(records));
    const isOver = (): boolean =>
      readCheckpoints(id).some((each) => each.at > at && ['prompt', 'stop'].includes(each.event));
    if (recorded === 0 || (hasNews && isOver())) return undefined;
    // A fork's history is its seed until the client has written the prompt.
    if (Date.now() - at < 5000 || !path) path = agent.historyOf(id, cwd);
    if (path && written !== (written = sizeOf(path))) {
      heard = Date.now();
      for (const line of linesFromEnd(path, 100_000)) {
        const time = agent.hook?.interruptedAt?.(line);
        if (time && time > at) return time;
      }
    } else if (pid && !isAlive(pid)) return undefined;
  }
  return undefined;
}

function isAlive(pid: number): boolean {
  return bestEffort(() => process.kill(pid, 0)) ?? false;
}
