import { join } from 'node:path';
import { readText } from '../../system/files.ts';
import { changesBetween } from '../changes.ts';
import type { Repository } from '../repository.ts';
import { differences, reversed } from '../shadow/edits.ts';
import { type Files, modeOf, notesOf } from '../shadow/files.ts';
import { asOnDisk } from '../shadow/filters.ts';
import { shadowOf, withShadowObjects } from '../shadow/shadow.ts';
import { type Edit, editsBetween, editTree } from '../shadow/trees.ts';
import { mergeTrees, unlessTooOld } from '../three-way.ts';

export interface Evidence {
  /** The commit that the fork stands on. */
  foundation: string;
  /** What was uncommitted in the parent as the fork got it, as edits of that commit. */
  inherited: Edit[];
  stashed: string[];
}

/**
 * Uncommitted work in `base` that the fork has only put aside or thrown away, as git stash, reset,
 * restore and clean do. That is no work of the fork's. Each edit leads from the commit to `base`.
 */
export async function droppedFrom(
  repository: Repository,
  base: Files,
  files: Files,
  { foundation, inherited, stashed }: Evidence,
): Promise<Edit[]> {
  const suspects = new Set([...inherited.map(({ path }) => path), ...stashed]);
  if (suspects.size === 0) return [];
  const own = await differences(base, files);
  const now = new Map(
    own.filter(({ path }) => suspects.has(path)).map(({ path, after }) => [path, after]),
  );
  if (now.size === 0) return [];
  const committed = await asOnDisk(repository, foundation, base, [...now.keys()]);
  const whole = (path: string, blob: Edit['after']): Edit['after'] =>
    blob && { id: blob.id, mode: modeOf(notesOf(base), path, blob.mode) };
  const uncommitted = (await editsBetween(shadowOf(base.common), committed.tree, base.tree)).map(
    ({ path, before, after }) => ({ path, before: whole(path, before), after: whole(path, after) }),
  );

  const isBack = ({ path, before }: Edit): boolean => now.get(path)?.id === before?.id;
  const tracked = uncommitted.filter(({ before }) => before);
  const reworked = tracked.filter((edit) => !isBack(edit) && edit.after && now.get(edit.path));
  const dropped = [
    ...tracked.filter(isBack),
    ...(await undoneIn(repository, base, files, reworked, stashed)),
  ];

  const gone = uncommitted.filter((edit) => !edit.before && isBack(edit));
  const untracked = inherited.filter(({ before }) => !before);
  // Deleting a file is work. It is a clean-up only if all went, and there were several or git was used.
  const isCleaned =
    gone.length > 0 &&
    untracked.every(({ path }) => now.has(path) && !now.get(path)) &&
    (gone.length + dropped.length > 1 || wasReset(repository)) &&
    !(await changesBetween(base, files)).paths.some(({ from }) =>
      gone.some(({ path }) => path === from),
    );
  return [...dropped, ...gone.filter(({ path }) => isCleaned || stashed.includes(path))];
}

/** Those of files that the fork has edited which it no longer has: taking them out changes nothing. */
async function undoneIn(
  repository: Repository,
  base: Files,
  files: Files,
  edits: Edit[],
  stashed: string[],
): Promise<Edit[]> {
  if (edits.length === 0) return [];
  const shadow = shadowOf(base.common);
  const without = await editTree(shadow, base.tree, edits.map(reversed));
  const merged = await mergeTrees(
    withShadowObjects(repository),
    base.tree,
    files.tree,
    without,
  ).catch(unlessTooOld);
  if (!merged) return [];
  const kept = new Set(
    (await editsBetween(shadow, files.tree, merged.result)).map(({ path }) => path),
  );
  return edits.filter(({ path }) =>
    merged.conflicts.includes(path) ? stashed.includes(path) : !kept.has(path),
  );
}

const wasReset = ({ gitDir }: Repository): boolean =>
  /\treset: moving to HEAD$/m.test(readText(join(gitDir, 'logs/HEAD')) ?? '');
