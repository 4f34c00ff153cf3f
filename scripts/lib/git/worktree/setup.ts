import fs from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { ForkmuxError } from '../../system/errors.ts';
import { makeFolder, namesIn, readText, saveFile, unlessMissing } from '../../system/files.ts';
import { shell } from '../../system/shell.ts';
import { harmless } from '../../system/text.ts';
import { foldersAbove, statOf } from '../disk.ts';
import type { Worktree } from '../ledger.ts';
import { fields, git, gitFreeEnvironment, tryGit, withScratchFile } from '../run.ts';
import { pathTest } from '../shadow/trees.ts';
import { asideOf } from './ignored.ts';
import { environmentIn } from './paths.ts';

/** The ignored files that the folder's .worktreeinclude names. */
async function includedFiles(root: string): Promise<string[]> {
  const file = join(root, '.worktreeinclude');
  // Like git, this takes the patterns as bytes.
  const patterns = unlessMissing(() => fs.readFileSync(file, 'latin1'));
  if (!patterns) return [];
  if (patterns.includes('\0')) {
    throw new ForkmuxError(
      'bad_worktreeinclude',
      `${file} is UTF-16 or is not text, so its patterns match nothing. Save it as UTF-8.`,
    );
  }
  // git does not take a lone CR for the end of a line.
  const listing = await withScratchFile((copy) => {
    fs.writeFileSync(copy, patterns.replace(/\r\n?/g, '\n'), 'latin1');
    return git(root, ['ls-files', '-z', '--others', '--ignored', `--exclude-from=${copy}`]);
  });
  const named = fields(listing).filter((path) => !path.endsWith('/'));
  return ignoredAmong(root, named);
}

export const copyIncluded = async (from: string, to: string): Promise<void> =>
  copyFiles(from, to, await includedFiles(from));

/** Copies files into places that are free. Where the disk can, a copy shares its original's blocks. */
export function copyFiles(from: string, to: string, paths: string[]): void {
  const links = paths.filter((path) => statOf(from, path)?.isSymbolicLink());
  const made = new Set<string>();
  const hasRoom = (path: string): boolean => {
    if (made.has(dirname(path))) return !statOf(to, path);
    if (!isVacant(to, path)) return false;
    fs.mkdirSync(dirname(join(to, path)), { recursive: true });
    return Boolean(made.add(dirname(path)));
  };
  for (const path of paths.filter((each) => statOf(from, each)?.isFile() && hasRoom(each)))
    fs.copyFileSync(join(from, path), join(to, path), fs.constants.COPYFILE_FICLONE);

  // A link within the project, as in node_modules/.bin, leads to the worktree's own file if it has one.
  const copied = pathTest(links);
  for (const path of links.filter(hasRoom)) {
    const target = relative(from, resolve(from, dirname(path), fs.readlinkSync(join(from, path))));
    const isOwn = !/^\.\.(\/|$)/.test(target) && (statOf(to, target) || copied(target));
    if (isOwn)
      fs.symlinkSync(relative(dirname(join(to, path)), join(to, target)) || '.', join(to, path));
    else copyLinks(from, to, [path]);
  }
}

/** A relative link would lead nowhere from the worktree, so each copy names the real target. */
export function copyLinks(from: string, to: string, links: string[]): void {
  for (const path of links) {
    if (!isVacant(to, path) || !fs.existsSync(join(from, path))) continue;
    makeFolder(dirname(join(to, path)));
    fs.symlinkSync(fs.realpathSync(join(from, path)), join(to, path));
  }
}

/**
 * The pattern `node_modules/` matches a folder but not a link to one, which the fork's `git add -A`
 * would then commit. Such links are added to the repository's own, unshared list of exclusions.
 */
export async function hideLinks({ path: root, common }: Worktree, links: string[]): Promise<void> {
  for (const path of links) {
    const link = join(root, path);
    if (!statOf(root, path)?.isSymbolicLink()) continue;
    // git will not look behind a link, so it is asked while the link is away.
    const target = fs.readlinkSync(link);
    fs.unlinkSync(link);
    const ignored = await ignoredAmong(root, [`${path}/`]);
    fs.symlinkSync(target, link);

    const file = join(common, 'info/exclude');
    const lines = (readText(file) ?? '').trimEnd().split('\n');
    // A pattern cannot hold a line break, so a wildcard stands for it.
    const pattern = `/${path.replace(/[\\*?[ ]/g, '\\$&').replace(/[\r\n]/g, '?')}`;
    if (ignored.length > 0 && !lines.includes(pattern)) {
      saveFile(file, [...lines, pattern, ''].join('\n'));
    }
  }
}

/** Clones each submodule that the parent has checked out, from the parent and not the network. */
export async function fillSubmodules(from: string, to: string): Promise<void> {
  if (!fs.existsSync(join(to, '.gitmodules'))) return;
  const listing = await git(to, ['ls-files', '-z', '--stage']);
  for (const [, path] of listing.matchAll(/160000 \w+ 0\t([^\0]+)/g)) {
    const [source, copy] = [join(from, path!), join(to, path!)];
    if (isVacant(to, path!)) fs.mkdirSync(copy, { recursive: true });
    // One that was put aside with work in it comes back as it was.
    if (fs.existsSync(join(asideOf(to), path!))) continue;
    const isEmpty = statOf(to, path!)?.isDirectory() && namesIn(copy).length === 0;
    if (!isEmpty || !fs.existsSync(join(source, '.git'))) continue;
    await git(to, ['-c', 'protocol.file.allow=always', 'clone', '--quiet', '--', source, copy]);
    await fillSubmodules(source, copy);
  }
}

export async function runSetup(command: string, worktree: Worktree, parent: string): Promise<void> {
  // A pipe would keep us waiting for a server that the command leaves running.
  const log = `${worktree.path}~log`;
  const output = fs.openSync(log, 'w', 0o600);
  try {
    const { exitCode, signal } = await shell({
      cwd: worktree.path,
      stdio: ['ignore', output, output],
      env: {
        ...gitFreeEnvironment(environmentIn(worktree.path, process.env as Record<string, string>)),
        FORKMUX_FORK_NAME: worktree.name,
        FORKMUX_PARENT_DIR: parent,
      },
    })`exec /bin/sh -c ${command}`;
    if (exitCode === 0) return;
    const tail = harmless(readText(log) ?? '')
      .trimEnd()
      .split('\n')
      .slice(-15)
      .join('\n');
    throw new ForkmuxError(
      'setup_failed',
      `The worktreeSetup command ended with ${signal ?? `status ${exitCode}`}, so no worktree was made. Correct it with forkmux config: ${command}\n${tail.slice(-2000)}`,
    );
  } finally {
    fs.closeSync(output);
    fs.rmSync(log, { force: true });
  }
}

async function ignoredAmong(root: string, paths: string[]): Promise<string[]> {
  // The leading ./ keeps a name that starts with a colon from being read as a pattern.
  const asked = paths.map((path) => `./${path}`);
  const { output } = await tryGit(root, ['check-ignore', '-z', '--stdin'], { paths: asked });
  return fields(output).map((path) => path.slice(2));
}

// Writing behind a link would reach outside the worktree.
const isVacant = (root: string, path: string): boolean =>
  !statOf(root, path) &&
  foldersAbove(path).every((folder) => statOf(root, folder)?.isDirectory() ?? true);
