import type { Repository } from '../repository.ts';
import { withEdits } from '../shadow/edits.ts';
import { type Files, modeOf, notesOf, reasonUnseen } from '../shadow/files.ts';
import { asOnDisk, checkedOut } from '../shadow/filters.ts';
import { shadowOf, withShadowObjects } from '../shadow/shadow.ts';
import { blobsAt, type Edit, editsBetween, editTree, SUBMODULE } from '../shadow/trees.ts';
import { mergeFavouringOurs } from '../three-way.ts';

/**
 * The files as they would be had they followed commits: `moves` are those commits' edits, starting
 * at `from`. What was uncommitted in them stays, except where a commit has the same lines. `near`
 * are any files that may already have the commits' content, which spares checking it out.
 */
export async function following(
  repository: Repository,
  files: Files,
  { from, moves }: { from: string; moves: Edit[] },
  near = files,
): Promise<Files> {
  const [shadow, notes] = [shadowOf(files.common), notesOf(files)];
  const edits = moves.filter(
    ({ path, before, after }) =>
      (after ?? before)!.mode !== SUBMODULE && reasonUnseen(notes, path) !== 'sparse',
  );
  if (edits.length === 0) return files;
  const paths = edits.map(({ path }) => path);
  const [held, old] = await Promise.all([
    blobsAt(shadow, near.tree, paths),
    asOnDisk(repository, from, files, paths),
  ]);
  const isHeld = ({ path, after }: Edit): boolean => after?.id === held.get(path)?.id;
  const others = await checkedOut(
    repository,
    edits.filter((edit) => !isHeld(edit)),
  );
  const moved = await editTree(shadow, files.tree, [...edits.filter(isHeld), ...others]);
  const { result } = await mergeFavouringOurs(
    withShadowObjects(repository),
    old.tree,
    moved,
    files.tree,
  );
  if (![...notes.modes.keys()].some((path) => paths.includes(path)))
    return { ...files, tree: result };
  const made = (await editsBetween(shadow, files.tree, result)).map(({ path, after }) => ({
    path,
    after: after && { id: after.id, mode: modeOf(notes, path, after.mode) },
  }));
  return withEdits(files, made);
}
