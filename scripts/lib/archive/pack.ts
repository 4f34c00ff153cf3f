import fs from 'node:fs';
import { dirname, relative } from 'node:path';
import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { createGunzip, gzip } from 'node:zlib';
import { contentOf } from '../agents/jsonl/content.ts';
import { encode, pairLines } from '../agents/jsonl/delta.ts';
import { agentOf } from '../agents/registry.ts';
import type { Provider } from '../conversation/model.ts';
import { bestEffort } from '../system/errors.ts';
import { makeFolder, sizeOf } from '../system/files.ts';
import { fingerprint } from './fingerprint.ts';
import { type Copy, copyUnlessDamaged, type Packed, partPath } from './manifest.ts';

const BLOCK = 4 << 20;
/** Less than this is not worth depending on another copy for. */
const LEAST_SHARED = 64 * 1024;

/** Gives a file's content, and can be asked again. */
export type Content = () => AsyncIterable<Buffer>;

/** A part of another copy, which may have much of the same history. */
export interface Base {
  id: string;
  name: string;
  provider: Provider;
}

/**
 * Writes a part anew, as a delta of `base` if the two have enough in common. It is replaced whole
 * or not at all.
 */
export async function pack(
  content: Content,
  to: string,
  base?: Base,
): Promise<Omit<Packed, 'fingerprint'>> {
  let bytes = 0;
  async function* counted(): AsyncGenerator<Buffer> {
    for await (const chunk of content()) {
      bytes += chunk.length;
      yield chunk;
    }
  }
  const shared = base && (await sharedWith(content, base, dirname(to)));
  const draft = `${to}.draft`;
  makeFolder(dirname(to));
  try {
    fs.writeFileSync(draft, '', { mode: 0o600 });
    await addMembers(shared ? encode(counted(), shared) : counted(), draft);
    fs.renameSync(draft, to);
  } finally {
    fs.rmSync(draft, { force: true });
  }
  return { bytes, packed: sizeOf(to), ...(shared && { base: { id: base.id, name: base.name } }) };
}

/** Adds to a part what its original has gained, up to `size`. What it holds is not touched. */
export async function extend(
  from: string,
  to: string,
  part: Packed,
  size: number,
): Promise<Packed> {
  try {
    await addMembers(contentOf(from, size, part.bytes), to);
  } catch (error) {
    bestEffort(() => fs.truncateSync(to, part.packed));
    throw error;
  }
  return { ...part, bytes: size, packed: sizeOf(to), fingerprint: fingerprint(from, size) };
}

/** Takes off what a process was adding to a copy, or to its bases, when it died. False if nothing. */
export async function dropTornEnds({ id, files }: Copy): Promise<boolean> {
  let hasDropped = false;
  for (const [name, { packed, base }] of Object.entries(files)) {
    const path = partPath(id, name);
    const other = base && copyUnlessDamaged(base.id);
    if (other && (await dropTornEnds(other))) hasDropped = true;
    if (sizeOf(path) <= packed || (await isGzip(path)) || !(await isGzip(path, packed))) continue;
    fs.truncateSync(path, packed);
    hasDropped = true;
  }
  return hasDropped;
}

/** Unless its output is read to the end, a pipeline can finish before gunzip finds a file cut short. */
const isGzip = (path: string, length = Infinity): Promise<boolean> =>
  pipeline(
    fs.createReadStream(path, { end: length - 1 }),
    createGunzip(),
    new Writable({ write: (_chunk, _encoding, done) => done() }),
  ).then(
    () => true,
    () => false,
  );

async function sharedWith(
  content: Content,
  { id, name, provider }: Base,
  folder: string,
): Promise<Parameters<typeof encode>[1] | undefined> {
  const path = partPath(id, name);
  const keyOf = (line: string): string | undefined => agentOf(provider).recordKey?.(line);
  // A base that cannot be read is no reason to have no copy.
  const found = await pairLines(content(), contentOf(path), keyOf).catch(() => undefined);
  if (!found || found.sharedBytes < LEAST_SHARED) return undefined;
  return { path: relative(folder, path), content: contentOf(path), pairs: found.pairs };
}

/** Members in a row are one gzip file. There is at least one, since an empty file is none. */
async function addMembers(content: AsyncIterable<Buffer>, path: string): Promise<void> {
  let held: Buffer[] = [];
  let length = 0;
  async function flush(): Promise<void> {
    const options = { level: 1, chunkSize: Math.max(length >> 1, 1024) };
    const member = await promisify(gzip)(Buffer.concat(held), options);
    await fs.promises.appendFile(path, member, { flush: true });
    [held, length] = [[], 0];
  }
  for await (const chunk of content) {
    if (length >= BLOCK) await flush();
    held.push(chunk);
    length += chunk.length;
  }
  await flush();
}
