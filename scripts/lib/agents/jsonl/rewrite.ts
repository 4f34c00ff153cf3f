import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { ForkmuxError } from '../../system/errors.ts';
import { makeFolder } from '../../system/files.ts';
import { contentOf } from './content.ts';
import { editFields, type FieldEdits } from './edit-fields.ts';

export interface Rewritten {
  /** How much of the original was read. */
  bytes: number;
  /** Where the end of a record in the original lies in the new file. */
  offsetOf(original: number): number;
}

/** Writes the first `limit` bytes of a transcript anew with some fields changed, and reads it back. */
export async function rewrite(
  original: string,
  target: string,
  edits: FieldEdits,
  limit?: number,
): Promise<Rewritten> {
  const ends: number[] = [];
  const newEnds: number[] = [];
  const meant = createHash('sha256');
  makeFolder(dirname(target));
  const file = await open(target, 'w', 0o600);
  try {
    for await (const lines of linesOf(original, limit)) {
      const edited = lines.map((line) => editFields(line, edits));
      for (const line of lines) ends.push((ends.at(-1) ?? 0) + line.length);
      for (const line of edited) newEnds.push((newEnds.at(-1) ?? 0) + line.length);
      const bytes = Buffer.from(edited.join(''), 'latin1');
      meant.update(bytes);
      await file.appendFile(bytes);
    }
    await file.sync();
  } finally {
    await file.close();
  }

  const stored = createHash('sha256');
  for await (const chunk of createReadStream(target)) stored.update(chunk);
  if (!stored.digest().equals(meant.digest())) {
    throw new ForkmuxError(
      'not_verified',
      `${target} did not read back as it was written. The original is untouched; check the disk.`,
    );
  }
  return {
    bytes: ends.at(-1) ?? 0,
    offsetOf: (offset) => newEnds[ends.findLastIndex((end) => end <= offset)] ?? 0,
  };
}

/** Batches of lines in Latin-1, each with its line break. */
async function* linesOf(path: string, limit: number | undefined): AsyncGenerator<string[]> {
  let rest = '';
  for await (const chunk of contentOf(path, limit)) {
    const pieces = chunk.toString('latin1').split('\n');
    pieces[0] = rest + pieces[0];
    rest = pieces.pop()!;
    yield pieces.map((line) => `${line}\n`);
  }
  if (rest) yield [rest];
}
