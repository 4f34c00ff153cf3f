import { addCheckpoint, type Checkpoint, readCheckpoints } from './checkpoints.ts';
import { hasCheckpoints } from './coverage.ts';
import { changeTimeOf } from './disk.ts';
import type { Repository } from './repository.ts';
import { captureLocked, lastCapture } from './shadow/capture.ts';
import { knownDifferences, reversed, withEdits } from './shadow/edits.ts';
import { type Files, filesIn } from './shadow/files.ts';
import { shadowPath, withShadow } from './shadow/shadow.ts';
import type { Effects } from './write/effects.ts';

const MOST_TIMED_FILES = 100;

/** Records a folder's files for something that happened at `at`, as near to that moment as can be. */
export function recordCheckpoint(
  conversation: string,
  repository: Repository,
  event: Checkpoint['event'],
  at: number,
): Promise<Checkpoint> {
  return withShadow(shadowPath(repository.common), async () => {
    const others = readCheckpoints(conversation).filter(({ root }) => root === repository.root);
    // An earlier one that was saved late may already hold what came after this event.
    const last =
      others.findLast((each) => each.at <= at && each.changed_at <= at) ?? lastSeen(repository, at);
    // One that got in first, for a later event, is nearer to this one than the disk now is.
    const seen =
      others.find((each) => each.at > at && each.event !== 'write') ?? (await capture(repository));
    const { overtaken, written, ...files } = seen as Checkpoint;
    const checkpoint = await checked({ ...files, event, at }, last);
    if (event === 'stop' && last) checkpoint.written = await writeTimes(last, checkpoint);
    await addCheckpoint(conversation, checkpoint);
    return checkpoint;
  });
}

/** For a write of ours, so that the next turn is not taken to have made it. */
export function checkpointOf(
  conversation: string,
  { root, head }: Repository,
  files: Files,
): Effects['checkpoint'] {
  if (!hasCheckpoints(root) || readCheckpoints(conversation).length === 0) return undefined;
  const at = Date.now();
  return {
    conversation,
    files: { ...filesIn(files), event: 'write', at, root, head, changed_at: at },
  };
}

/** For a conversation's first checkpoint: what the folder held when it was last looked at, or was made. */
function lastSeen({ common, root }: Repository, at: number): Earlier | undefined {
  const files = lastCapture(common, root);
  return files && files.changedAt <= at ? { ...files, changed_at: files.changedAt } : undefined;
}

type Earlier = Files & Pick<Checkpoint, 'changed_at'>;

async function capture(repository: Repository): Promise<Omit<Checkpoint, 'event' | 'at'>> {
  const { changedAt, ...files } = await captureLocked(repository);
  return { ...files, root: repository.root, head: repository.head, changed_at: changedAt };
}

/** They tell what a turn's commands wrote from what the user saved meanwhile. */
async function writeTimes(last: Files, now: Checkpoint): Promise<Checkpoint['written']> {
  const edits = last.tree === now.tree ? [] : await knownDifferences(last, now);
  if (edits.length === 0 || edits.length > MOST_TIMED_FILES) return undefined;
  return Object.fromEntries(edits.map(({ path }) => [path, changeTimeOf(now.root, path)]));
}

/** Marks one that holds later edits. At a start or a prompt, those are the new turn's, so they are taken out. */
async function checked(checkpoint: Checkpoint, last: Earlier | undefined): Promise<Checkpoint> {
  const { root, at, event, changed_at } = checkpoint;
  if (changed_at <= at) return checkpoint;
  if (!last) return { ...checkpoint, overtaken: true };
  const edits = await knownDifferences(last, checkpoint);
  const times = edits.map(({ path }) => changeTimeOf(root, path));
  const late = edits.filter((_, index) => times[index]! > at);
  const inTime = times
    .filter((time) => time <= at)
    .reduce((a, b) => Math.max(a, b), last.changed_at);
  if (late.length === 0) return { ...checkpoint, changed_at: inTime };
  if (event === 'stop') return { ...checkpoint, overtaken: true };
  const repaired = await withEdits(checkpoint, late.map(reversed));
  return { ...checkpoint, ...repaired, changed_at: inTime, overtaken: true };
}
