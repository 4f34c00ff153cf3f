import { closeSync, createReadStream, openSync, readSync } from 'node:fs';
import { pipeline } from 'node:stream';

const CHUNK = 256 * 1024;

/** The first `limit` bytes of a file's content, in pieces. `.gz` and `.zst` files are unpacked. */
export async function* contentOf(path: string, limit = Infinity): AsyncGenerator<Buffer> {
  const read = path.endsWith('.zst') ? zstd : path.endsWith('.gz') ? gzip : plain;
  let left = limit;
  for await (const chunk of read(path)) {
    yield chunk.length > left ? chunk.subarray(0, left) : chunk;
    left -= chunk.length;
    if (left <= 0) return;
  }
}

// A stream would cost a trip through the thread pool for each piece.
function* plain(path: string): Generator<Buffer> {
  const file = openSync(path, 'r');
  try {
    for (;;) {
      const chunk = Buffer.allocUnsafe(CHUNK);
      const length = readSync(file, chunk);
      if (length === 0) return;
      yield chunk.subarray(0, length);
    }
  } finally {
    closeSync(file);
  }
}

async function* gzip(path: string): AsyncGenerator<Buffer> {
  const { createGunzip } = await import('node:zlib');
  // A failure reaches the reader through the last stream.
  yield* pipeline(createReadStream(path), createGunzip({ chunkSize: CHUNK }), () => {});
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
