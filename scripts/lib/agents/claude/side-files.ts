import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { filesUnder, makeFolder, namesIn, readPart, unlessMissing } from '../../system/files.ts';
import type { Address } from '../filing.ts';
import { contentOf } from '../jsonl/content.ts';
import { rewrite } from '../jsonl/rewrite.ts';
import { pathEdits } from './path-fields.ts';

export const fileAt = ({ id, project }: Address): string => join(project, `${id}.jsonl`);

const folderAt = ({ id, project }: Address): string => join(project, id);

/** Copies a conversation's subagent logs and stored tool results: all of them, or none. */
export async function copyBelongings(from: Address, to: Address): Promise<void> {
  const [source, target] = [folderAt(from), folderAt(to)];
  if (source === target) return;
  // Either can be the link that an earlier move left behind.
  if (lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(target);
  const isThere =
    existsSync(target) && realpathSync(target) === unlessMissing(() => realpathSync(source));
  const own = isThere ? [] : [...filesUnder(`${source}/`, '')];
  // A copy's logs have the names of the original's, and must not be written over another's.
  const isFree = (name: string): boolean =>
    to.id === from.id || !existsSync(join(to.project, name));
  const beside = from.project === to.project ? [] : logsBeside(from).filter(isFree);
  const pairs = [
    ...own.map((name) => [join(source, name), join(target, name)] as const),
    ...beside.map((name) => [join(from.project, name), join(to.project, name)] as const),
  ];
  const added = [target, ...pairs.map(([, copy]) => copy)].filter((path) => !existsSync(path));
  try {
    for (const [original, copy] of pairs) {
      makeFolder(dirname(copy));
      const plain = from.packed ? copy.replace(/\.gz$/, '') : copy;
      if (plain.endsWith('.jsonl')) await rewrite(original, plain, pathEdits(from, to));
      else if (plain !== copy) await writeFile(plain, contentOf(original), { mode: 0o600 });
      else copyFileSync(original, copy, constants.COPYFILE_FICLONE);
    }
  } catch (error) {
    for (const path of added) rmSync(path, { recursive: true, force: true });
    throw error;
  }
}

export function removeBelongings(address: Address): void {
  for (const name of logsBeside(address)) rmSync(join(address.project, name));
  rmSync(folderAt(address), { recursive: true, force: true });
}

/** Forks, snapshots and the model's own tool calls name stored results by their old path. */
export function forwardResults(from: Address, to: Address): void {
  if (existsSync(join(folderAt(to), 'tool-results'))) symlinkSync(folderAt(to), folderAt(from));
}

/** Older clients kept subagents' logs beside the transcripts. */
function logsBeside({ id, project }: Address): string[] {
  return namesIn(project).filter(
    (name) =>
      /^agent-.*\.jsonl$/.test(name) &&
      readPart(join(project, name), 0, 8192).includes(`"sessionId":"${id}"`),
  );
}
