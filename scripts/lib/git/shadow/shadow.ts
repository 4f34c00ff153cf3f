/**
 * A project's shadow is a git repository of ours, in the data folder. It holds files as they were on
 * disk, past every filter, and borrows nothing from the user's repository, so no clean-up there
 * reaches it. It has no refs: our records name its trees.
 */
import { existsSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { filesUnder, makeFolder, replaceFile } from '../../system/files.ts';
import { withLock } from '../../system/lock.ts';
import { dataPath } from '../../system/paths.ts';
import { type Repository, repositoryKey } from '../repository.ts';
import { git, type GitPlace } from '../run.ts';

export const shadowPath = (common: string, ...parts: string[]): string =>
  dataPath('shadows', repositoryKey(common), ...parts);

/** git in the shadow, with none of the user's settings. `root` is the folder that it works on. */
export const shadowOf = (common: string, root?: string): GitPlace =>
  shadowAt(shadowPath(common), root);

export const shadowAt = (folder: string, root?: string): GitPlace => ({
  cwd: root ?? folder,
  env: {
    GIT_DIR: folder,
    GIT_WORK_TREE: root,
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
  },
});

/** git in the user's repository, with their merge drivers, but on the shadow's objects alone. */
export const withShadowObjects = ({ root, common }: Repository): GitPlace => ({
  cwd: root,
  env: { GIT_OBJECT_DIRECTORY: shadowPath(common, 'objects') },
  settings: ['core.sharedRepository=0600', 'merge.renormalize=false'],
});

/** For steps that compare the two. One that writes would skip the objects that the shadow has. */
export const seeingShadow = (common: string, cwd: string): GitPlace => ({
  cwd,
  env: {
    GIT_DIR: cwd === common ? common : undefined,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: quoted(shadowPath(common, 'objects')),
  },
});

/** A path as git reads one in C's quotes. */
export const quoted = (path: string): string =>
  `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** Within one process, work queues here, which spares it polling for the lock. */
const queues = new Map<string, Promise<unknown>>();

/** Runs `work` while no other forkmux records a folder in that shadow, or clears it out. */
export function withShadow<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const done = (queues.get(folder) ?? Promise.resolve()).then(() =>
    withLock(folder, work, { seconds: 600 }),
  );
  queues.set(
    folder,
    done.catch(() => {}),
  );
  return done;
}

export async function makeShadow(common: string): Promise<void> {
  if (existsSync(shadowPath(common, 'HEAD'))) return;
  const format = await git(common, ['--git-dir=.', 'rev-parse', '--show-object-format']);
  for (const name of ['objects/pack', 'refs']) makeFolder(shadowPath(common, name));
  const config = [
    '[core]',
    `repositoryFormatVersion = ${format === 'sha1' ? 0 : 1}`,
    ...['sharedRepository = 0600', 'compression = 1', 'bigFileThreshold = 16m'],
    ...['protectNTFS = false', '[index]', 'skipHash = true'],
    ...(format === 'sha1' ? [] : ['[extensions]', `objectFormat = ${format}`]),
  ];
  replaceFile(shadowPath(common, 'config'), `${config.join('\n')}\n`);
  replaceFile(
    shadowPath(common, 'info/attributes'),
    '* -text -filter -ident !working-tree-encoding\n',
  );
  replaceFile(shadowPath(common, 'HEAD'), 'ref: refs/heads/none\n');
}

/** Follows a repository that was renamed, and may have a new shadow by now. Safe to run again. */
export async function moveShadow(from: string, to: string): Promise<void> {
  const [old, next] = [shadowPath(from), shadowPath(to)];
  if (old === next || !existsSync(old)) return;
  await withShadow(next, async () => {
    if (!existsSync(next)) return renameSync(old, next);
    for (const path of ['objects', 'notes'].flatMap((part) => [...filesUnder(old, part)])) {
      makeFolder(dirname(join(next, path)));
      renameSync(join(old, path), join(next, path));
    }
    rmSync(old, { recursive: true });
  });
}
