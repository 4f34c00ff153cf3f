import {
  type Files,
  modeOf,
  modesThatDiffer,
  notesOf,
  reasonUnseen,
  saveNotes,
  setMode,
} from './files.ts';
import { shadowOf } from './shadow.ts';
import { type Blob, blobsAt, type Edit, editsBetween, editTree } from './trees.ts';

/** Each path whose bytes or mode differ. */
export async function differences(from: Files, to: Files): Promise<Edit[]> {
  const shadow = shadowOf(from.common);
  const edits = await editsBetween(shadow, from.tree, to.tree);
  const [old, now] = [notesOf(from), notesOf(to)];
  const edited = new Set(edits.map(({ path }) => path));
  const others = new Set(modesThatDiffer(old, now).filter((path) => !edited.has(path)));
  for (const [path, blob] of await blobsAt(shadow, to.tree, [...others]))
    if (others.has(path)) edits.push({ path, before: blob, after: blob });
  return edits
    .map(({ path, before, after }) => ({
      path,
      before: before && { id: before.id, mode: modeOf(old, path, before.mode) },
      after: after && { id: after.id, mode: modeOf(now, path, after.mode) },
    }))
    .filter(({ before, after }) => !isSameBlob(before, after));
}

export const isSameBlob = (one: Blob | undefined, other: Blob | undefined): boolean =>
  one?.id === other?.id && one?.mode === other?.mode;

/** Whether a file seems added or deleted only because one side did not look at it. */
export const isUnknown = (from: Files, to: Files, { path, before, after }: Edit): boolean =>
  Boolean(
    (!before && reasonUnseen(notesOf(from), path)) || (!after && reasonUnseen(notesOf(to), path)),
  );

/** The differences that are sure. */
export const knownDifferences = async (from: Files, to: Files): Promise<Edit[]> =>
  (await differences(from, to)).filter((edit) => !isUnknown(from, to, edit));

/** The files with these edits made. `folders` has the modes of the folders that they add. */
export async function withEdits(files: Files, edits: Edit[], folders?: Files): Promise<Files> {
  const { common } = files;
  if (edits.length === 0) return { common, tree: files.tree, notes: files.notes };
  const old = notesOf(files);
  const more = [...(folders ? notesOf(folders).modes : [])].filter(([path]) => path.endsWith('/'));
  const notes = { ...old, modes: new Map([...more, ...old.modes]), unseen: new Map(old.unseen) };
  for (const { path, after } of edits) {
    setMode(notes, path, after?.mode);
    if (after && notes.unseen.get(path) === 'large') notes.unseen.delete(path);
  }
  const tree = await editTree(shadowOf(common), files.tree, edits);
  return { common, tree, notes: saveNotes(common, notes) };
}

export const reversed = ({ path, before, after }: Edit): Edit => ({
  path,
  before: after,
  after: before,
});

/** The files, with those that were not looked at taken to be as in `base`. */
export async function filledFrom(base: Files, files: Files): Promise<Files> {
  const notes = notesOf(files);
  if (notes.unseen.size === 0) return files;
  const hidden = (await editsBetween(shadowOf(base.common), base.tree, files.tree))
    .filter(({ path, after }) => !after && reasonUnseen(notes, path))
    .map(({ path, before }) => ({
      path,
      after: { id: before!.id, mode: modeOf(notesOf(base), path, before!.mode) },
    }));
  return withEdits(files, hidden);
}
