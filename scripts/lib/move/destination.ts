import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { filedUnder } from '../agents/by-folder.ts';
import { readHeader } from '../agents/read.ts';
import type { Source } from '../live/source.ts';
import { ForkmuxError, UsageError } from '../system/errors.ts';
import { isFolder, realPath } from '../system/files.ts';
import { userPath } from '../system/paths.ts';

export interface Destination {
  /** The folder as a user types it: `~`, relative, or through a link. */
  dir: string;
  /** Make it if it is missing. */
  create?: boolean;
  /** Copy the memory files that it lacks. */
  withMemory?: boolean;
}

/** The real path of the folder that a conversation goes to. Nothing is made yet. */
export function destinationOf({ dir, create }: Destination, cwd: string): string {
  if (!dir.trim())
    throw new UsageError('The folder is empty text. Give a path, such as ~/code/app.');
  const path = realPath(userPath(dir, cwd));
  if (isFolder(path)) return path;
  const nearest = nearestExisting(path);
  if (!isFolder(nearest))
    throw new ForkmuxError('not_a_folder', `${nearest} is a file. Give a folder.`);
  if (create) return path;
  throw new ForkmuxError('no_folder', `There is no folder ${path}. Add --create to make it.`);
}

/** It is the user's folder, so it gets their usual permissions. */
export const makeDestination = (path: string): void => void mkdirSync(path, { recursive: true });

const nearestExisting = (path: string): string =>
  existsSync(path) ? path : nearestExisting(dirname(path));

/** The folder that a conversation belongs to, wherever its shell or its first records have been. */
export async function homeFolderOf({ transcript, cwd }: Source): Promise<string> {
  return (transcript && (await filedUnder(await readHeader(transcript)))) ?? cwd;
}
