import { existsSync, rmSync, utimesSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { basePathOf, contentOf } from '../agents/jsonl/content.ts';
import { bestEffort, isUnwritable } from '../system/errors.ts';
import { namesIn } from '../system/files.ts';
import { dataPath } from '../system/paths.ts';
import {
  copyFolder,
  copyUnlessDamaged,
  isIntact,
  manifestStore,
  type Packed,
  partPath,
  readCopy,
} from './manifest.ts';
import { type Base, dropTornEnds, pack } from './pack.ts';

/** Reading a delta reads its base, and that one's base. */
const LONGEST_CHAIN = 8;

/**
 * The part to store a new one against: of the first of these copies that can serve. A part of the
 * same name comes first, as it is the same file.
 */
export function baseFor(id: string, name: string, relatives: string[]): Base | undefined {
  const copies = relatives.flatMap((other) => bestEffort(() => readCopy(other)) ?? []);
  const candidates = [
    ...copies.filter(({ files }) => files[name]).map((copy) => ({ copy, name })),
    ...copies.map((copy) => ({ copy, name: copy.transcript })),
  ];
  const found = candidates.find(({ copy, name }) => {
    const chain = chainOf({ id: copy.id, name });
    return !chain.includes(id) && chain.length < LONGEST_CHAIN && isIntact(copy, name);
  });
  return found && { id: found.copy.id, name: found.name, provider: found.copy.provider };
}

function chainOf(part: Packed['base']): string[] {
  const ids: string[] = [];
  while (part && ids.length < LONGEST_CHAIN) {
    const { id, name } = part;
    ids.push(id);
    part = bestEffort(() => readCopy(id))?.files[name]?.base;
  }
  return ids;
}

export async function removeCopies(ids: string[]): Promise<void> {
  await release(ids);
  for (const id of ids) rmSync(copyFolder(id), { recursive: true, force: true });
}

/**
 * Makes all other copies do without these, which are about to go or to change. A part takes its
 * base's own base. Failing that, the first becomes whole, and the base of the rest.
 */
export async function release(ids: string[]): Promise<void> {
  const folders = ids.map(copyFolder).filter(existsSync);
  if (folders.length === 0) return;
  const heirs = new Map<string, Base>();
  for (const id of namesIn(dataPath('archive')).filter((id) => !ids.includes(id))) {
    for (const name of namesIn(copyFolder(id)).map((file) => file.replace(/\.gz$/, ''))) {
      const path = partPath(id, name);
      // The part itself is asked, since its description is saved later and may be behind.
      const old = await basePathOf(path);
      if (!old || !folders.includes(dirname(old))) continue;
      const copy = copyUnlessDamaged(id);
      if (copy) await dropTornEnds(copy);
      const heir = heirs.get(old) ?? (await baseAbove(old, folders));
      const packed = await pack(
        () => contentOf(path),
        path,
        heir?.id === id ? undefined : heir,
      ).catch((error: unknown) => {
        if (isUnwritable(error)) throw error;
        // It could not be read before either. Its new time has it made again from its transcript.
        utimesSync(path, new Date(), new Date());
      });
      if (!packed || !copy?.files[name]) continue;
      copy.files[name] = { fingerprint: copy.files[name].fingerprint, ...packed };
      manifestStore(id).save(copy);
      if (!packed.base) heirs.set(old, { id, name, provider: copy.provider });
    }
  }
}

/** The nearest part that this one rests on and that is not in these folders. */
async function baseAbove(path: string, folders: string[]): Promise<Base | undefined> {
  const above = await basePathOf(path);
  if (!above) return undefined;
  if (folders.includes(dirname(above))) return baseAbove(above, folders);
  const id = basename(dirname(above));
  const provider = bestEffort(() => readCopy(id))?.provider;
  return provider ? { id, name: basename(above, '.gz'), provider } : undefined;
}
