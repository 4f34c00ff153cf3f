import { accessSync, constants, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf, isUnwritable } from '../../system/errors.ts';
import { endOfLink, isFolder, realPath } from '../../system/files.ts';
import type { Change } from '../../system/owned-files.ts';
import { shortPath } from '../../system/paths.ts';

/**
 * Takes out of a plan what cannot be written, as where home-manager links the user's files into the
 * Nix store. Each such file or folder is kept, and gets a `cure`.
 */
export function withoutReadOnly(changes: Change[]): Change[] {
  const planned = new Map<string, Change>();
  for (const change of changes) {
    const folder = change.apply && readOnlyPlace(change);
    const result = folder ? keptAs(change, folder) : change;
    planned.set(`${result.action} ${result.path}`, result);
  }
  return [...planned.values()];
}

function keptAs({ action, path, addition }: Change, place: string): Change {
  const kept = (path: string, cure: string): Change => ({
    action: 'keep',
    path,
    detail: 'read-only',
    cure: `${shortPath(path)} is read-only. ${cure}`,
  });
  if (addition) {
    const text = addition().trim();
    return text
      ? kept(path, `Add this where that file is made, in place of any older copy:\n${text}`)
      : kept(
          path,
          'Take out what names forkmux where that file is made. It does no harm meanwhile.',
        );
  }
  if (action === 'remove' || action === 'restore')
    return kept(place, "Take forkmux's files out where it is made.");
  return isFolder(place)
    ? kept(
        place,
        'Make it a writable folder, such as one with a link to each of your files, and install again.',
      )
    : kept(place, 'Remove it, and install again.');
}

/** The file or folder that would refuse the change, as the user knows it. */
function readOnlyPlace({ action, path }: Change): string | undefined {
  // Drafts and locks are made beside a file.
  let folder = isFolder(path) && action !== 'remove' ? path : dirname(path);
  while (!existsSync(folder)) folder = dirname(folder);
  if (refusal(folder)) return folder;
  if (action !== 'add' && action !== 'update') return undefined;
  // A file's own mode does not stop us from replacing it, but a read-only mount of it does.
  const isMounted = ![undefined, 'EACCES'].includes(refusal(path));
  return isMounted || refusal(dirname(realPath(endOfLink(path)))) ? path : undefined;
}

function refusal(path: string): string | undefined {
  try {
    accessSync(path, constants.W_OK);
    return undefined;
  } catch (error) {
    return isUnwritable(error) ? codeOf(error) : undefined;
  }
}
