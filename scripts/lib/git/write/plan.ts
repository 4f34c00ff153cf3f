import { ForkmuxError } from '../../system/errors.ts';
import { listOf } from '../../system/text.ts';
import { type Changes, changesBetween } from '../changes.ts';
import type { Repository } from '../repository.ts';
import { captureFiles, withUnseen } from '../shadow/capture.ts';
import { differences, reversed, withEdits } from '../shadow/edits.ts';
import { type Files, notesOf, reasonUnseen, type StoredFiles } from '../shadow/files.ts';
import { inShadow } from '../shadow/filters.ts';
import type { Edit } from '../shadow/trees.ts';
import { mergeFiles } from '../three-way.ts';
import { diskAt } from './disk.ts';

/** What a write would do to a folder. Making one changes no file. */
export interface FilePlan {
  target: Repository;
  /** The folder's files now, which the shadow has, and as they will be. */
  now: Files;
  result: Files;
  edits: Edit[];
  changes: Changes;
  /** What stands where the result has a file, and is not saved: mostly ignored files. It stays. */
  obstacles: string[];
  /** The edits that those keep from being made. */
  blocked: Edit[];
}

export async function planWrite(target: Repository, now: Files, wanted: Files): Promise<FilePlan> {
  const [all, allChanges] = await Promise.all([
    differences(now, wanted),
    changesBetween(now, wanted),
  ]);
  const disk = diskAt(target.root, all);
  const added = all.filter(({ before }) => !before);
  const there = added.filter(({ path, after }) => disk.holds(path, after, { anyMode: true }));
  const blocked = added.filter((edit) => !there.includes(edit) && disk.obstacleTo(edit.path));
  const skipped = new Set([...there, ...blocked]);
  const result = await withEdits(wanted, [...skipped].map(reversed));
  return {
    target,
    now,
    result,
    edits: all.filter((edit) => !skipped.has(edit)),
    changes: skipped.size > 0 ? await changesBetween(now, result) : allChanges,
    obstacles: [...new Set(blocked.map(({ path }) => disk.obstacleTo(path)!))],
    blocked,
  };
}

/** A folder's files, with any at these paths that a checkpoint would pass over. */
async function captureWith(
  target: Repository,
  paths: (now: Files) => Promise<string[]>,
): Promise<Files> {
  const now = await captureFiles(target);
  const unseen = (await paths(now)).filter((path) => reasonUnseen(notesOf(now), path));
  return withUnseen(target, now, unseen);
}

/**
 * Plans to take writes back, newest first. It touches only the paths that they wrote, and keeps what
 * was edited there since, unless it is to be done `exactly`.
 */
export async function planReversal(
  target: Repository,
  writes: { before: StoredFiles; after: StoredFiles }[],
  exactly = false,
): Promise<FilePlan & { conflicts: string[] }> {
  const steps: { before: Files; after: Files; edits: Edit[] }[] = [];
  const now = await captureWith(target, async (near) => {
    for (const write of writes) {
      const before = await inShadow(target, write.before, near);
      const after = await inShadow(target, write.after, near);
      steps.push({ before, after, edits: await differences(after, before) });
    }
    return steps.flatMap(({ edits }) => edits.map(({ path }) => path));
  });
  let merged = { result: now, conflicts: [] as string[] };
  for (const { before, after, edits } of steps) {
    if (exactly) merged.result = await withEdits(merged.result, edits, before);
    else if (merged.conflicts.length === 0)
      merged = await mergeFiles(target, after, merged.result, before);
  }
  return { ...(await planWrite(target, now, merged.result)), conflicts: merged.conflicts };
}

/** The edits that return a folder to earlier files. What those did not look at stays as it is. */
export async function wayBackTo(
  target: Repository,
  files: StoredFiles,
): Promise<{ now: Files; then: Files; edits: Edit[] }> {
  let then: Files | undefined;
  const now = await captureWith(target, async (near) => {
    then = await inShadow(target, files, near);
    return (await differences(near, then)).map(({ path }) => path);
  });
  const isOffDisk = (path: string): boolean => reasonUnseen(notesOf(now), path) === 'sparse';
  const edits = (await differences(now, then!)).filter(({ path, before, after }) =>
    after ? before || !isOffDisk(path) : !reasonUnseen(notesOf(then!), path),
  );
  return { now, then: then!, edits };
}

export function refuseObstacles({ obstacles }: FilePlan): void {
  if (obstacles.length === 0) return;
  throw new ForkmuxError(
    'conflict',
    `Nothing was changed: that would write over files which git ignores here: ${listOf(obstacles)}. Move them away, then try again.`,
  );
}
