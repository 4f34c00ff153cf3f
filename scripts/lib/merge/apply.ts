import { draft, isDraft } from '../conversation/inbox.ts';
import type { Turn } from '../conversation/model.ts';
import { readLedger, tipOf } from '../git/ledger.ts';
import type { MergePlan } from '../git/merge.ts';
import { type MergeRecord, readMerges } from '../git/merges.ts';
import { checkpointOf } from '../git/record.ts';
import type { Side } from '../git/sides.ts';
import { withWriter, type Writer } from '../git/write/writer.ts';
import { snapshotBeforeWrite } from '../history/snapshot.ts';
import { idsOf, type Source } from '../live/source.ts';
import { recordOf } from './pair.ts';

/** One merge or undo at a time in a repository; outside git, in a conversation. */
export const withMergeLock = <T>(
  target: Source,
  side: Side | undefined,
  dryRun: boolean | undefined,
  work: (write: Writer) => Promise<T>,
): Promise<T> =>
  withWriter(
    side?.common ?? target.id,
    async (write) => {
      if (!dryRun) await finishOlder(write, target, side);
      return work(write);
    },
    { dryRun },
  );

/** Writes the files, and only then counts the fork as merged and sends the digest. */
export async function performMerge(
  write: Writer,
  fork: Source,
  target: Source,
  planned: MergePlan | undefined,
  { turns, digest, by_fork }: { turns: Turn[]; digest: string; by_fork?: boolean },
): Promise<MergeRecord> {
  const plan = planned?.touched.length ? planned : undefined;
  const snapshot =
    plan && (await snapshotBeforeWrite('merge', target.isFolder ? fork : target, plan));
  const letter = target.isFolder ? undefined : draft(target.id, digest);
  const record = {
    ...recordOf(fork, target, turns),
    by_fork,
    letter,
    snapshot,
    versions: plan?.versions,
  };
  await write({
    ...{ what: `the merge of "${record.name}"`, plan, cwd: target.cwd, ledger: plan?.ledger },
    merges: { add: record },
    ...(letter && {
      checkpoint: plan && checkpointOf(target.id, plan.target, plan.result),
      letters: [{ to: target.id, draft: letter }],
    }),
  });
  return record;
}

/** The first release kept no journal. A merge of its whose digest is still a draft lacks its last step. */
async function finishOlder(write: Writer, target: Source, side: Side | undefined): Promise<void> {
  const last = readMerges().findLast(({ into }) => idsOf(target).includes(into));
  if (!last?.letter || !isDraft(last.into, last.letter)) return;
  const { before, after } = last.versions ?? {};
  const isNext = side && after && tipOf(readLedger(), side.root)?.id === before;
  await write({
    what: `the merge of "${last.name}"`,
    ledger: isNext ? { versions: [], tips: [{ root: side.root, version: after }] } : undefined,
    letters: [{ to: last.into, draft: last.letter }],
  });
}
