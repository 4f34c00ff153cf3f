import { join } from 'node:path';
import { readText } from '../../system/files.ts';
import { type Facts, stampOf } from '../../tree/facts.ts';
import { changesBetween } from '../changes.ts';
import { worktreeAt } from '../ledger.ts';
import { mergeStore } from '../merges.ts';
import { findRepository, type Repository } from '../repository.ts';
import { rewindStore } from '../rewinds.ts';
import { lastCapture } from '../shadow/capture.ts';
import { filledFrom } from '../shadow/edits.ts';
import { unseenFor } from '../shadow/files.ts';
import { filesOf, type Side, sideAt } from '../sides.ts';
import { countAhead } from './commits.ts';
import { ledgerFor } from './landings.ts';
import { lackedBy, originOf, sharedWith, startOf, unfinishedAt, workSince } from './work.ts';

/** Enough to warn of two forks in one file, and few enough to read for every listing. */
const MOST_PATHS = 1000;

/**
 * How a worktree stands to the folder that it was made from. `isKnown` says of each folder whether
 * its last checkpoint will do for its files. Undefined where it is no worktree of ours.
 */
export async function summaryOf(
  cwd: string,
  isKnown: (root: string) => boolean,
): Promise<Facts['work'] | undefined> {
  const ledger = await ledgerFor(cwd);
  const worktree = worktreeAt(cwd, ledger);
  const [own, other] = worktree
    ? await Promise.all([sideAt(cwd, ledger), originOf(worktree, ledger)])
    : [];
  if (!worktree || !own || !other) return undefined;
  const stamps = stampsOf([own, other].map(({ repository }) => repository.gitDir));
  if (await unfinishedAt(own)) return undefined;
  for (const side of [own, other]) {
    const last =
      !side.removed && isKnown(side.root) ? lastCapture(side.common, side.root) : undefined;
    side.seen = last && unseenFor(last, 'large').length === 0 ? last : await filesOf(side);
  }

  const [start, shared] = [startOf(ledger, worktree), sharedWith(ledger, other, own)];
  const all = await workSince(start, own, other, ledger);
  const pending = shared === start ? all : await workSince(shared, own, other, ledger);
  const theirs = await filledFrom(pending.base, other.seen!);
  const [{ paths, ...changes }, unmerged, lacking, commits] = await Promise.all([
    changesBetween(all.base, all.files),
    lackedBy(other, pending),
    lackedBy(own, { base: pending.base, files: theirs }),
    countAhead(other.repository.root, other.head, own.head),
  ]);
  const hasWorked = paths.length > 0 || (all.foundation !== start.foundation && hasOwnCommits(own));
  return {
    ...{ common: own.common, tree: all.onDisk.tree, changes, stamps },
    unmerged: unmerged.slice(0, MOST_PATHS),
    merged: hasWorked && unmerged.length === 0,
    behind: { commits, files: lacking.length },
  };
}

/** That of a worktree that has just been made from a folder as it is. */
export async function firstSummary(parent: Repository, root: string): Promise<Facts['work']> {
  const own = (await findRepository(root))!;
  return {
    ...{ common: parent.common, tree: '', unmerged: [], merged: false },
    changes: { files: 0, insertions: 0, deletions: 0 },
    behind: { commits: await countAhead(root, parent.head, own.head), files: 0 },
    stamps: stampsOf([own.gitDir, parent.gitDir]),
  };
}

/** Between turns, a summary goes out of date by a commit on either side, or a write of ours. */
const stampsOf = (gitDirs: string[]): Record<string, number> =>
  Object.fromEntries(
    [
      ...gitDirs.map((folder) => join(folder, 'logs/HEAD')),
      mergeStore().path,
      rewindStore().path,
    ].map((path) => [path, stampOf(path)]),
  );

/** Once git has merged them, only its own log tells a fork's commits from its parent's. */
const hasOwnCommits = ({ repository }: Side): boolean =>
  /\tcommit\b/.test(readText(join(repository.gitDir, 'logs/HEAD')) ?? '');
