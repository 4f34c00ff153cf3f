/** What binds or equips the parent and is in no commit: ignored settings, commit hooks, filters' keys. */
import fs from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { bestEffort } from '../../system/errors.ts';
import { namesIn, readText, replaceFile, sizeOf } from '../../system/files.ts';
import { isWithin } from '../../system/paths.ts';
import { foldersAbove, statOf } from '../disk.ts';
import { type Worktree, worktreeAt } from '../ledger.ts';
import type { Repository } from '../repository.ts';
import { git } from '../run.ts';
import { filterCommands } from '../shadow/filters.ts';
import { pathMap } from './paths.ts';
import { copyFiles } from './setup.ts';

export interface Equipment {
  /** The user's set-up command. */
  setup?: string;
  /** The names of the files and folders that agents read in a project, at any depth. */
  projectFiles?: string[];
  /** Those of instructions, which they also read in the folders above it. */
  instructionFiles?: string[];
}

/** The settings of the tools that install commit hooks. */
const HOOK_FILES = ['.pre-commit-config.yaml', 'lefthook-local.yml', '.lefthook-local'];

/** What git itself keeps in a git folder. Anything else there is a tool's, such as git-crypt's keys. */
const GITS_OWN =
  /^([A-Z_]+(\.\w+)?|(shared)?index.*|config.*|gc\..*|fsmonitor.*|rebase-.*|forkmux-.*|.*\.lock|branches|commondir|description|gitdir|hooks|info|lfs|locked|logs|modules|objects|packed-refs|refs|reftable|remotes|rr-cache|sequencer|shallow|worktrees)$/;

/** A filter looks for its key in the git folder, and each worktree has one of its own. */
export function linkGitFiles(from: string, to: string): void {
  for (const name of namesIn(from).filter(
    (each) => !GITS_OWN.test(each) && fs.existsSync(join(from, each)),
  ))
    if (!statOf(to, name)) fs.symlinkSync(fs.realpathSync(join(from, name)), join(to, name));
}

/** Copies those of the parent's `ignored` files and folders that are set-up. */
export async function equip(
  { root, subfolder }: Repository,
  worktree: Worktree,
  ignored: string[],
  { projectFiles = [], instructionFiles = [] }: Equipment,
): Promise<void> {
  copyInstructionsAbove(worktree, instructionFiles);
  if (ignored.length === 0) return;
  const [hooks, filters] = await Promise.all([hooksFolder(root), filterCommands(root)]);
  const names = [...projectFiles, ...HOOK_FILES];
  const own = relative(root, hooks);
  const entries = [
    ...ignored.filter((path) => path.split('/').some((name) => names.includes(name))),
    // The conversation may be inside an ignored folder.
    ...foldersAbove(`${subfolder}x`).flatMap((folder) => names.map((name) => join(folder, name))),
    // husky's hooks run scripts from the folder above theirs.
    ...ignored.filter((path) => dirname(own) !== '.' && path.startsWith(`${dirname(own)}/`)),
    ...(isWithin(root, hooks) && !own.startsWith('.git/') ? [own] : []),
  ].filter((path) =>
    ignored.some(
      (each) => isWithin(each.replace(/\/$/, ''), path) || isWithin(path.replace(/\/$/, ''), each),
    ),
  );
  const files = entries
    .flatMap((path) => filesIn(root, path.replace(/\/$/, '')))
    .filter((path) => !statOf(worktree.path, path));
  const settings = files.filter(
    (path) =>
      /\.(json|toml)$/.test(path) && statOf(root, path)?.isFile() && sizeOf(join(root, path)) < 1e6,
  );

  const commands = [
    ...filters.map(([, command]) => command),
    ...settings.flatMap(
      (path) => readText(join(root, path))?.match(/"command"\s*:\s*"(\\.|[^"])*"/g) ?? [],
    ),
  ];
  const isRun = (path: string): boolean =>
    !path.endsWith('/') &&
    commands.some((command) =>
      command.split(/[\s"'\\=]+/).some((word) => `/${word}`.endsWith(`/${path}`)),
    );
  copyFiles(root, worktree.path, [...files, ...ignored.filter(isRun)]);

  const { text } = pathMap(root, worktree.path);
  for (const path of settings.filter((each) => statOf(worktree.path, each)?.isFile())) {
    const old = fs.readFileSync(join(worktree.path, path), 'utf8');
    if (text(old) !== old) fs.writeFileSync(join(worktree.path, path), text(old));
  }
}

export const hooksFolder = async (root: string): Promise<string> =>
  resolve(root, await git(root, ['rev-parse', '--git-path', 'hooks'], { asUser: true }));

/** Without nested repositories, such as the worktrees that an agent keeps among its settings. */
function filesIn(root: string, path: string): string[] {
  const stats = statOf(root, path);
  if (!stats?.isDirectory()) return stats ? [path] : [];
  const names = namesIn(join(root, path));
  return names.includes('.git') ? [] : names.flatMap((name) => filesIn(root, join(path, name)));
}

/** A worktree is not below the project's own folders, so their instructions go into the one above it. */
function copyInstructionsAbove({ path, origin }: Worktree, names: string[]): void {
  let project = origin;
  for (let above; (above = worktreeAt(project));) project = above.origin;
  const folders: string[] = [];
  for (let at = dirname(project); at !== '/' && !isWithin(at, path); at = dirname(at))
    folders.unshift(at);
  for (const name of names) {
    const texts = folders.flatMap((folder) => bestEffort(() => readText(join(folder, name))) ?? []);
    if (texts.length > 0) replaceFile(join(dirname(path), name), texts.join('\n\n'));
    else if (statOf(dirname(path), name)?.isFile())
      fs.rmSync(join(dirname(path), name), { force: true });
  }
}
