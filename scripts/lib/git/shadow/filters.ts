/** Between a shadow, which has the bytes on disk, and the repository, whose filters change them. */
import { copyFileSync, readlinkSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { makeFolder, unlessMissing } from '../../system/files.ts';
import { mapInBatches } from '../../system/wait.ts';
import { statOf } from '../disk.ts';
import type { Repository } from '../repository.ts';
import {
  fields,
  git,
  gitFailure,
  type GitPlace,
  startGit,
  tryGit,
  withScratchFile,
} from '../run.ts';
import { captureFiles } from './capture.ts';
import { type Files, LINK, notesOf, reasonUnseen, saveNotes, type StoredFiles } from './files.ts';
import { quoted, seeingShadow, shadowOf } from './shadow.ts';
import { type Edit, editsBetween, editsIn, editTree, indexLine, SUBMODULE } from './trees.ts';

/** Stored files in the shadow, wherever they were saved. `near` are any that are much like them. */
export async function inShadow(
  repository: Repository,
  { common, tree, notes }: StoredFiles,
  near?: Files,
): Promise<Files> {
  if (notes) return { common, tree, notes };
  return asOnDisk(repository, tree, near ?? (await captureFiles(repository)));
}

/** A commit's or tree's files as git would check them out. Only those unlike `near` cost anything. With `only`, the others stay as they are in `near`. */
export async function asOnDisk(
  repository: Repository,
  tree: string,
  near: Files,
  only?: string[],
): Promise<Files> {
  const { common, root } = repository;
  const wanted = only && new Set(only);
  const { umask, unseen } = notesOf(near);
  const sparse = new Map([...unseen].filter(([, reason]) => reason === 'sparse'));
  const notes = { umask, modes: new Map(), unseen: sparse };
  const edits = (await editsBetween(seeingShadow(common, root), near.tree, tree)).filter(
    ({ path }) => !reasonUnseen(notes, path) && (wanted?.has(path) ?? true),
  );
  return {
    common,
    tree: await editTree(shadowOf(common), near.tree, await checkedOut(repository, edits)),
    notes: saveNotes(common, notes),
  };
}

/** Edits that end in the repository's blobs, as ones that end in the shadow's. */
export async function checkedOut({ root, common }: Repository, edits: Edit[]): Promise<Edit[]> {
  const wanted = edits.filter(({ after }) => after && after.mode !== SUBMODULE);
  const ids = new Map<string, string>();
  const shadow = shadowOf(common);
  if (wanted.length > 0) {
    await withScratchFile(async (index) => {
      const folder = makeFolder(`${index}-files`);
      await git(root, ['update-index', '-z', '--index-info'], {
        index,
        paths: wanted.map(indexLine),
      });
      await git(root, ['-c', 'core.symlinks=true', 'checkout-index', '-a', `--prefix=${folder}/`], {
        index,
      });
      const files = wanted.filter(({ after }) => after!.mode !== LINK).map(({ path }) => path);
      const input = files.map((path) => `${quoted(join(folder, path))}\n`).join('');
      const hashed = await git(shadow, ['hash-object', '-w', '--no-filters', '--stdin-paths'], {
        input,
      });
      hashed.split('\n').forEach((id, at) => ids.set(files[at]!, id));
      for (const { path } of wanted.filter(({ after }) => after!.mode === LINK)) {
        const input = readlinkSync(join(folder, path), 'buffer');
        ids.set(path, await git(shadow, ['hash-object', '-w', '--stdin'], { input }));
      }
    });
  }
  return edits.map(({ path, before, after }) => ({
    path,
    before,
    after: ids.has(path) ? { id: ids.get(path)!, mode: after!.mode } : undefined,
  }));
}

/**
 * Writes a folder's files into the repository as `git add -A` would, but on a copy of the index. `now`
 * is what the folder has just been seen to hold. Gives the tree, and the size of the untracked files.
 */
export function asCommitted(
  repository: Repository,
  now: Files,
): Promise<{ tree: string; bytes: number }> {
  const { root, common, gitDir } = repository;
  return withScratchFile(async (index) => {
    copyIndex(join(gitDir, 'index'), index);
    const compare = ['diff-index', '--cached', '-z', '--ignore-submodules=none', now.tree];
    const [raw, place] = await Promise.all([
      git(seeingShadow(common, root), compare, { index }),
      withFilters(repository),
    ]);
    // The index is the newer side here. A large file that it has stays as it is there.
    const edits = editsIn(raw).filter(
      ({ path, before, after }) =>
        before || (after?.mode !== SUBMODULE && !reasonUnseen(notesOf(now), path)),
    );
    const update = async (flags: string[], some: Edit[]): Promise<unknown> =>
      some.length > 0 &&
      git(place, ['update-index', ...flags, '-z', '--stdin'], {
        index,
        paths: some.map(({ path }) => path),
      });
    const present = edits.filter(({ before }) => before);
    await update(['--add', '--remove', '--replace', '--ignore-skip-worktree-entries'], present);
    // Last, since git falls back on the index for a .gitattributes that has been deleted.
    await update(
      ['--force-remove'],
      edits.filter(({ before }) => !before),
    );
    const sizes = present.map(({ path, after }) => (after ? 0 : (statOf(root, path)?.size ?? 0)));
    const bytes = sizes.reduce((sum, size) => sum + size, 0);
    return { tree: await git(root, ['write-tree'], { index }), bytes };
  });
}

/** Edits that end in the shadow's blobs, as ones that end in the repository's. Those on disk go quicker. */
export async function committed(
  repository: Repository,
  edits: Edit[],
  isOnDisk: (edit: Edit) => boolean = () => false,
): Promise<Edit[]> {
  const wanted = edits.filter(({ after }) => after);
  if (wanted.length === 0) return edits;
  const place = await withFilters(repository);
  const ids = new Map<Edit, string>();
  const present = wanted.filter((edit) => edit.after!.mode !== LINK && isOnDisk(edit));
  if (present.length > 0) {
    const input = present.map(({ path }) => `${quoted(path)}\n`).join('');
    const hashed = await git(place, ['hash-object', '-w', '--stdin-paths'], { input });
    hashed.split('\n').forEach((id, at) => ids.set(present[at]!, id));
  }
  const others = wanted.filter((edit) => !ids.has(edit));
  await mapInBatches(others, async (edit) => {
    const { path, after } = edit;
    const read = ['cat-file', 'blob', after!.id];
    const { stdout, ended } = startGit(shadowOf(repository.common), read);
    const [input, outcome] = await Promise.all([buffer(stdout), ended]);
    if (outcome.status !== 0) throw gitFailure(shadowOf(repository.common), read, outcome);
    const how = after!.mode === LINK ? '--no-filters' : `--path=${path}`;
    ids.set(edit, await git(place, ['hash-object', '-w', '--stdin', how], { input }));
  });
  return edits.map((edit) => ({
    ...edit,
    after: edit.after && { id: ids.get(edit)!, mode: edit.after.mode },
  }));
}

/** Unless a filter is required, git answers its failure by storing the file as it is. */
async function withFilters({ root }: Repository): Promise<GitPlace> {
  const filters = await filterCommands(root);
  const names = filters.flatMap(([key]) => key.match(/^(.*)\.(clean|process)$/s)?.[1] ?? []);
  return { cwd: root, settings: names.map((name) => `${name}.required=true`) };
}

/** Each setting that names a filter's program, with that command. */
export async function filterCommands(root: string): Promise<[string, string][]> {
  const pattern = '^filter\\..*\\.(clean|smudge|process)$';
  const { output } = await tryGit(root, ['config', '-z', '--get-regexp', pattern]);
  return fields(output).flatMap((entry) => {
    const [, key, command] = entry.match(/^(.*?)\n(.+)$/s) ?? [];
    return key ? [[key, command!]] : [];
  });
}

// git reads again every file that is as new as its index, so the copy must not seem newer.
export function copyIndex(from: string, to: string): void {
  unlessMissing(() => {
    const seconds = Math.floor(statSync(from).mtimeMs / 1000);
    copyFileSync(from, to);
    utimesSync(to, seconds, seconds);
  });
}
