import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { contentOf } from '../agents/jsonl/content.ts';
import { makeFolder, readPart } from '../system/files.ts';
import type { Packed } from './manifest.ts';

const BLOCK = 8 << 20;
const EDGE = 4096;

const compress = (block: Buffer): Promise<Buffer> =>
  promisify(gzip)(block, { level: 1, chunkSize: Math.max(block.length >> 1, 1024) });

/**
 * Makes `to` a gzip of the first `limit` bytes of `from`. Where `from` has only grown, only the
 * new bytes are compressed, as a further gzip member. `to` is replaced whole or not at all.
 */
export async function packFile(
  from: string,
  to: string,
  earlier: Packed | undefined,
  limit = Infinity,
): Promise<Packed> {
  const isPlain = !/\.jsonl\.(zst|gz)$/.test(from);
  const size = Math.min(fs.statSync(from).size, limit);
  const start =
    earlier && isPlain && earlier.fingerprint === fingerprint(from, earlier.bytes)
      ? earlier.bytes
      : 0;
  if (start > 0 && start >= size) return earlier!;

  const draft = `${to}.draft`;
  makeFolder(dirname(to));
  try {
    if (start > 0) fs.copyFileSync(to, draft, fs.constants.COPYFILE_FICLONE);
    else fs.writeFileSync(draft, '', { mode: 0o600 });
    let bytes = start;
    for await (const block of isPlain ? blocksOf(from, start, size) : contentOf(from, limit)) {
      await fs.promises.appendFile(draft, await compress(block), { flush: true });
      bytes += block.length;
    }
    fs.renameSync(draft, to);
    return { bytes, packed: fs.statSync(to).size, fingerprint: fingerprint(from, bytes) };
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** At least one block, since an empty file is not valid gzip. */
function* blocksOf(path: string, start: number, end: number): Generator<Buffer> {
  do yield readRange(path, start, Math.min((start += BLOCK), end));
  while (start < end);
}

function fingerprint(path: string, bytes: number): string {
  return createHash('sha1')
    .update(readRange(path, 0, Math.min(EDGE, bytes)))
    .update(readRange(path, Math.max(bytes - EDGE, 0), bytes))
    .digest('hex');
}

const readRange = (path: string, start: number, end: number): Buffer =>
  readPart(path, start, end - start);
