import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { bestEffort, ForkmuxError } from '../../system/errors.ts';
import { namesIn } from '../../system/files.ts';
import { isWithin } from '../../system/paths.ts';
import { newId } from '../../system/store.ts';
import { listOf } from '../../system/text.ts';
import { draftName, foldersAbove, statOf } from '../disk.ts';
import { gitFailure, startGit } from '../run.ts';
import { LINK } from '../shadow/files.ts';
import { shadowOf } from '../shadow/shadow.ts';
import type { Edit } from '../shadow/trees.ts';
import { diskAt } from './disk.ts';

/** Edits of one folder, with all that is needed to make them or take them back. */
export interface Replacement {
  root: string;
  common: string;
  /** Each with the path at which its new content waits. */
  edits: (Edit & { draft: string })[];
  /** The modes of folders that may have to be made, where they are not the usual ones. */
  folders: [path: string, mode: number][];
  /** A folder that stays even if it is left empty, as somebody is in it. */
  cwd?: string;
}

/** New content waits in the nearest folder that is there and stays, so that a rename can move it. */
export function withDrafts(root: string, edits: Edit[]): Replacement['edits'] {
  const emptied = new Set(
    edits.flatMap(({ path, after }) => (after ? [] : foldersAbove(path.toLowerCase()))),
  );
  const disk = diskAt(root, edits);
  const device = (path: string): number | undefined => statOf(root, path)?.dev;
  const stays = (folder: string): boolean =>
    Boolean(statOf(root, folder)?.isDirectory()) &&
    !foldersAbove(folder).some(disk.entryAt) &&
    (!emptied.has(folder.toLowerCase()) || device(folder) !== device(dirname(folder)));
  const id = newId();
  return edits.map((edit, at) => ({
    ...edit,
    draft: join(foldersAbove(edit.path).find(stays) ?? '.', draftName(id, at)),
  }));
}

/**
 * Writes every new content beside its place, which is all that takes room. Gives the step that puts
 * them in place, each by one rename. Both refuse if a file is not as the edits expect.
 */
export async function prepare(replacement: Replacement): Promise<() => void> {
  const { root, edits } = replacement;
  const disk = diskAt(root, edits);
  const stampOf = (path: string): string => {
    const stats = statOf(root, path);
    return stats && !stats.isDirectory()
      ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.mode}`
      : '';
  };
  const stamps = new Map(edits.map(({ path }) => [path, stampOf(path)]));
  refuseChanged(
    edits.filter(
      ({ path, before }) => !disk.holds(path, before) || (!before && disk.obstacleTo(path)),
    ),
  );
  await writeDrafts(replacement);

  return () => {
    const hasChanged = ({ path, before }: Edit): boolean =>
      before ? stampOf(path) !== stamps.get(path) : stampOf(path) !== '';
    const removed = edits.filter(({ after }) => !after);
    refuseChanged(edits.filter((edit) => edit.before && hasChanged(edit)));
    for (const { path } of removed) fs.unlinkSync(join(root, path));
    removeEmptied(replacement, removed);
    for (const edit of edits) {
      if (!edit.after) continue;
      if (!edit.before) makeRoom(replacement, edit.path);
      refuseChanged([edit].filter(hasChanged));
      fs.renameSync(join(root, edit.draft), join(root, edit.path));
    }
  };
}

export function removeDrafts({ root, edits }: Replacement): void {
  for (const { draft } of edits) if (statOf(root, draft)) fs.unlinkSync(join(root, draft));
}

function refuseChanged(edits: Edit[]): void {
  if (edits.length === 0) return;
  throw new ForkmuxError(
    'files_changed',
    `Nothing was changed, as something else has just written ${listOf(edits.map(({ path }) => path))}. Try again once it has finished.`,
  );
}

async function writeDrafts({ root, common, edits }: Replacement): Promise<void> {
  const wanted = edits.filter(({ after }) => after);
  if (wanted.length === 0) return;
  const args = ['cat-file', '--batch'];
  const input = wanted.map(({ after }) => `${after!.id}\n`).join('');
  const { stdout, ended } = startGit(shadowOf(common), args, { input });
  const chunks = stdout[Symbol.asyncIterator]() as AsyncIterator<Buffer>;
  let ready: Buffer = Buffer.alloc(0);
  const readMore = async (): Promise<void> => {
    const { value, done } = await chunks.next();
    if (done) throw gitFailure(shadowOf(common), args, await ended);
    ready = ready.length > 0 ? Buffer.concat([ready, value]) : value;
  };
  /** Each blob comes as a line that ends in its size, its bytes and a line break. */
  async function nextBlob(take: (bytes: Buffer) => void): Promise<void> {
    while (!ready.includes(10, 1)) await readMore();
    const header = ready.toString('latin1', 0, ready.indexOf(10, 1));
    ready = ready.subarray(header.length + 1);
    if (!/ \d+$/.test(header)) throw gitFailure(shadowOf(common), args, { errors: `${header}.` });
    for (let left = Number(header.split(' ').at(-1)); left > 0;) {
      if (ready.length === 0) await readMore();
      const part = ready.subarray(0, left);
      take(part);
      left -= part.length;
      ready = ready.subarray(part.length);
    }
  }

  try {
    for (const { path, after, draft: name } of wanted) {
      const draft = join(root, name);
      if (after!.mode === LINK) {
        const parts: Buffer[] = [];
        await nextBlob((part) => parts.push(part));
        fs.symlinkSync(Buffer.concat(parts), draft);
        continue;
      }
      const file = fs.openSync(draft, 'wx', 0o600);
      try {
        await nextBlob((part) => fs.writeFileSync(file, part));
        const old = statOf(root, path);
        if (old?.isFile()) bestEffort(() => fs.fchownSync(file, old.uid, old.gid));
        fs.fchmodSync(file, after!.mode & 0o777);
        // Some disks say only now that they are full.
        fs.fsyncSync(file);
      } finally {
        fs.closeSync(file);
      }
    }
  } finally {
    stdout.destroy();
  }
}

export function removeEmptied({ root, cwd = root }: Replacement, removed: Edit[]): void {
  const folders = new Set(removed.flatMap(({ path }) => foldersAbove(path)));
  for (const folder of [...folders]
    .sort()
    .reverse()
    .map((each) => join(root, each))) {
    if (!isWithin(folder, cwd))
      bestEffort(() => namesIn(folder).length === 0 && fs.rmdirSync(folder));
  }
}

/** Makes the folders above a new file, and removes empty ones from its place. */
function makeRoom({ root, folders }: Replacement, path: string): void {
  for (const folder of foldersAbove(path).reverse()) {
    if (statOf(root, folder)?.isDirectory()) continue;
    const mode = folders.find(([each]) => each === `${folder}/`)?.[1];
    fs.mkdirSync(join(root, folder), { mode: mode ?? 0o777 });
    if (mode) fs.chmodSync(join(root, folder), mode | 0o700);
  }
  const removeFolder = (folder: string): void => {
    for (const name of namesIn(folder)) removeFolder(join(folder, name));
    fs.rmdirSync(folder);
  };
  if (statOf(root, path)?.isDirectory()) removeFolder(join(root, path));
}
