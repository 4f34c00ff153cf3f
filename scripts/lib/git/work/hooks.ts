import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ForkmuxError } from '../../system/errors.ts';
import { makeFolder } from '../../system/files.ts';
import { harmless } from '../../system/text.ts';
import { type Repository, scratchCommit } from '../repository.ts';
import { git, tryGit } from '../run.ts';
import { copyIndex } from '../shadow/filters.ts';
import { hooksFolder, linkGitFiles } from '../worktree/equip.ts';

const HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];

export async function hasCommitHooks({ root }: Repository): Promise<boolean> {
  const folder = await hooksFolder(root);
  return HOOKS.some((name) => existsSync(join(folder, name)));
}

/**
 * Has git commit the way from one tree to another in a fork's folder, so that the user's hooks see and
 * may change it. It is given a HEAD and an index of its own, and the fork's stay as they are.
 */
export async function passHooks(
  { root, gitDir, common, head }: Repository,
  { before, after }: { before: string; after: string },
  message: string,
): Promise<{ tree: string; message: string }> {
  // Inside the repository, where the settings that go by its path apply.
  const folder = join(gitDir, 'forkmux-land');
  const place = { cwd: root, env: { GIT_DIR: folder, GIT_WORK_TREE: root } };
  rmSync(folder, { recursive: true, force: true });
  try {
    makeFolder(folder);
    writeFileSync(join(folder, 'commondir'), `${common}\n`);
    writeFileSync(join(folder, 'HEAD'), `${await scratchCommit(root, before, head)}\n`);
    for (const name of ['index', 'config.worktree'])
      copyIndex(join(gitDir, name), join(folder, name));
    linkGitFiles(gitDir, folder);
    await git(place, ['read-tree', '--reset', after]);
    const args = [
      '-c',
      'gc.auto=0',
      '-c',
      'maintenance.auto=false',
      'commit',
      '--quiet',
      '--allow-empty',
      '--no-gpg-sign',
      '-F',
      '-',
    ];
    const { status, errors, output } = await tryGit(place, args, { input: message, asUser: true });
    if (status !== 0) {
      const said = harmless(`${output}\n${errors}`).trim().split('\n').slice(-20).join('\n');
      throw new ForkmuxError(
        'hook_refused',
        `Nothing was committed: a commit hook refused. Put that right in the fork, or give --no-verify.\n${said.slice(-3000)}`,
      );
    }
    const made = await git(place, [
      'log',
      '-1',
      '--no-show-signature',
      '--no-notes',
      '--encoding=UTF-8',
      '--format=%T%n%B',
    ]);
    return { tree: made.slice(0, made.indexOf('\n')), message: made.slice(made.indexOf('\n') + 1) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
