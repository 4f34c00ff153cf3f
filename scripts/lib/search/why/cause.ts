/** Checkpoints show when a file changed. This decides who changed it, and refuses where in doubt. */
import { CLOCK_MS } from '../../git/disk.ts';
import { readMerges } from '../../git/merges.ts';
import { readRewinds } from '../../git/rewinds.ts';
import { timelineOf, type TurnFiles } from '../../git/timeline.ts';
import { bestEffort } from '../../system/errors.ts';
import { isWithin } from '../../system/paths.ts';
import type { Index } from '../store/database.ts';
import type { Records, StoredRun } from './records.ts';
import type { Recorded, Step } from './steps.ts';

/** The command that changed a file, and when its turn began. */
export interface Witnessed {
  run: StoredRun;
  since: number;
}

/** What is `copied` was written elsewhere or earlier. What is `unknown` may be the user's work. */
export type Cause = Witnessed | 'copied' | 'unknown';

export function causeOf(
  { index, records, checkpoints }: { index: Index; records: Records; checkpoints: Recorded[] },
  step: Step,
  path: string,
): Cause {
  const [from, to] = step;
  if (to.event === 'write' || hasOurWrite(step)) return 'copied';
  const runs = records.runsBetween(from.at, to.at);
  const here = runs.filter(({ folder }) => isWithin(to.root, folder));
  const hasPulled =
    from.head !== to.head &&
    !here.some(({ conversation }) => records.hasCommitted(conversation, from.at, to.at));
  if (hasPulled || here.some(({ copies }) => copies)) return 'copied';

  const [id, ...others] = new Set(here.map(({ conversation }) => leadOf(index, conversation)));
  if (!id || others.length > 0 || isUnindexedAtWork(index, checkpoints, step)) return 'unknown';
  const { before, after } = turnAround(index, id, step) ?? {};
  // Without a checkpoint at its prompt, a turn seems to have made the user's edits before it.
  if (before?.event !== 'prompt' || before.overtaken || !after || after.overtaken) return 'unknown';
  const time = after.written?.[path] ?? after.changed_at;
  const run = here.findLast(({ at, until }) => at - CLOCK_MS <= time && time <= until + CLOCK_MS);
  return run ? { run, since: before.at } : 'unknown';
}

/** A write of ours leaves no checkpoint where it is made for a conversation that has none. */
function hasOurWrite([from, to]: Step): boolean {
  const writes = [
    ...(bestEffort(readMerges) ?? []).map(({ cwd, created_at }) => ({ root: cwd, created_at })),
    ...(bestEffort(readRewinds) ?? []),
  ];
  return writes.some(({ root, created_at }) => {
    const at = Date.parse(created_at);
    return from.at < at && at <= to.at && isWithin(to.root, root);
  });
}

/** The id of a conversation, or of the one that ran it as a subagent. */
const leadOf = (index: Index, key: number): string | undefined =>
  index.value('SELECT coalesce(subagent_of, id) FROM conversations WHERE key = ?', key);

/** Of a forgotten conversation only its checkpoints tell that it was in a turn. */
function isUnindexedAtWork(index: Index, checkpoints: Recorded[], [from, to]: Step): boolean {
  const busy = new Map<string, boolean>();
  for (const { conversation, event, at, root } of checkpoints) {
    if (root !== to.root || event === 'write' || at > to.at) continue;
    const wasBusy = at > from.at && busy.get(conversation) === true;
    busy.set(conversation, event === 'prompt' || wasBusy);
  }
  return [...busy].some(
    ([id, isBusy]) => isBusy && !index.value('SELECT 1 FROM conversations WHERE id = ?', id),
  );
}

function turnAround(index: Index, id: string, [from, to]: Step): TurnFiles<object> | undefined {
  const turns = index.json<{ timestamp: string; endedAt?: string }[]>(
    `SELECT json_group_array(json_object('timestamp', at, 'endedAt', until)) FROM (SELECT * FROM turns
       WHERE conversation = (SELECT key FROM conversations WHERE id = ?) ORDER BY number)`,
    id,
  );
  return bestEffort(() => timelineOf({ id, turns }))?.find(
    ({ before, after }) =>
      before?.root === to.root && before.at <= from.at && after && to.at <= after.at,
  );
}
