import { createHash } from 'node:crypto';
import { readPart } from '../system/files.ts';

const EDGE = 4096;

/** Stays the same while a file only grows past `bytes`. It costs the same for a file of any size. */
export function fingerprint(path: string, bytes: number): string {
  const edge = Math.min(EDGE, bytes);
  return createHash('sha1')
    .update(readPart(path, 0, edge))
    .update(readPart(path, bytes - edge, edge))
    .digest('hex');
}
