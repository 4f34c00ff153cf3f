import { closeSync, createReadStream, openSync, readSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { pipeline } from 'node:stream';
import { bestEffort } from '../../system/errors.ts';
import { readPart } from '../../system/files.ts';

const CHUNK = 256 * 1024;

/**
 * A file's content up to the offset `limit`, in pieces. `.gz` and `.zst` files are unpacked. Only
 * a plain file can be read `from` an offset.
 */
export async function* contentOf(path: string, limit = Infinity, from = 0): AsyncGenerator<Buffer> {
  const read = path.endsWith('.zst') ? zstd : path.endsWith('.gz') ? gzip : plain;
  let left = limit - from;
  for await (const chunk of read(path, from)) {
    yield chunk.length > left ? chunk.subarray(0, left) : chunk;
    left -= chunk.length;
    if (left <= 0) return;
  }
}

// A stream would cost a trip through the thread pool for each piece.
function* plain(path: string, from = 0): Generator<Buffer> {
  const file = openSync(path, 'r');
  try {
    for (let at = from; ;) {
      const chunk = Buffer.allocUnsafe(CHUNK);
      const length = readSync(file, chunk, 0, CHUNK, at);
      if (length === 0) return;
      at += length;
      yield chunk.subarray(0, length);
    }
  } finally {
    closeSync(file);
  }
}

async function* gzip(path: string): AsyncGenerator<Buffer> {
  const { createGunzip } = await import('node:zlib');
  const isDelta = (await basePathOf(path)) !== undefined;
  // A failure reaches the reader through the last stream.
  const stream = pipeline(createReadStream(path), createGunzip({ chunkSize: CHUNK }), () => {});
  if (!isDelta) return yield* stream;
  const { decode } = await import('./delta.ts');
  yield* decode(stream, (base) => contentOf(resolve(dirname(path), base)));
}

/** The file that an archived transcript is a delta of, if it is one. */
export async function basePathOf(path: string): Promise<string | undefined> {
  if (!path.endsWith('.jsonl.gz')) return undefined;
  const [zlib, { basePathIn }] = await Promise.all([import('node:zlib'), import('./delta.ts')]);
  const finishFlush = zlib.constants.Z_SYNC_FLUSH;
  const base = bestEffort(() =>
    basePathIn(zlib.gunzipSync(readPart(path, 0, 1024), { finishFlush })),
  );
  return base && resolve(dirname(path), base);
}

// Node 20 has no Zstandard.
async function* zstd(path: string): AsyncGenerator<Buffer> {
  const { Decompress } = await import('fzstd');
  const ready: Buffer[] = [];
  const unpacker = new Decompress((data) => ready.push(Buffer.from(data)));
  for (const chunk of plain(path)) {
    unpacker.push(chunk);
    yield* ready.splice(0);
  }
  unpacker.push(new Uint8Array(), true);
  yield* ready;
}
