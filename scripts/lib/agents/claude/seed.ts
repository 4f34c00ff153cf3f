import {
  constants,
  copyFileSync,
  createWriteStream,
  existsSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Point, Transcript } from '../../conversation/model.ts';
import { makeFolder, sizeOf } from '../../system/files.ts';
import type { Seed } from '../agent.ts';
import { contentOf } from '../jsonl/content.ts';
import { linesFromEnd } from '../jsonl/tail.ts';
import { seedPath, unpackedSeed } from '../seeds.ts';
import { uncheckedPath } from './check-seed.ts';
import { projectFolder, transcriptPath } from './files.ts';

export async function seed({
  id,
  cwd,
  history,
  point,
}: Seed): Promise<{ id: string; point?: Point; undo(): void }> {
  const path = seedPath(id);
  const undo = (): void =>
    [path, `${path}.draft`, uncheckedPath(id), join(projectFolder(cwd), `${id}.jsonl`)].forEach(
      (file) => rmSync(file, { force: true }),
    );
  // A fork that starts again may have been given a transcript by `beforeStart`.
  if (existsSync(path)) undo();
  if (!history) return { id, undo };
  if (point || !history.path.endsWith('.jsonl')) {
    await writeHistory(history, point, path);
  } else {
    makeFolder(dirname(path));
    copyFileSync(history.path, `${path}.draft`, constants.COPYFILE_FICLONE);
    renameSync(`${path}.draft`, path);
  }
  return { id, point: { bytes: sizeOf(path) }, undo };
}

export function historyOf(id: string, cwd?: string): string | undefined {
  return resumablePath(id, cwd) ?? unpackedSeed(id);
}

/** The client refuses to resume a file that holds only notices, such as those of our own hook. */
export function resumablePath(id: string, cwd?: string): string | undefined {
  const path = transcriptPath(id, cwd);
  if (!path) return undefined;
  for (const line of linesFromEnd(path, Infinity)) {
    if (/"type": ?"(user|assistant)"/.test(line)) return path;
  }
  return undefined;
}

/**
 * Writes the history up to `point`, or all of it, as a plain file for `claude --resume FILE`.
 * A transcript only grows, so its first bytes are the conversation as it was at that time.
 */
export async function writeHistory(
  { path }: Transcript,
  point: Point | undefined,
  file: string,
): Promise<void> {
  const draft = `${file}.${process.pid}`;
  makeFolder(dirname(file));
  try {
    await pipeline(contentOf(path, point?.bytes), createWriteStream(draft, { mode: 0o600 }));
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}
