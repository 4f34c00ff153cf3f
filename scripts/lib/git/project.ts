import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { bestEffort } from '../system/errors.ts';
import { namesIn, readText, realPath } from '../system/files.ts';
import { isWithin } from '../system/paths.ts';
import { readLedger, type Worktree } from './ledger.ts';

/** Which repository a path is in, from git's own files: a listing asks this of thousands. */

/** One working folder of a project. */
export interface Checkout {
  root: string;
  /** The repository's main folder, which all its worktrees name. */
  project: string;
  /** The git folder that they share. */
  common: string;
}

/** Undefined outside git. The path need not exist. The home is no project, even with dotfiles in git. */
export function checkoutOf(path: string): Checkout | undefined {
  const home = realPath(homedir());
  for (let root = path; root !== home && root !== dirname(root); root = dirname(root)) {
    const checkout = bestEffort(() => checkoutAt(root));
    if (checkout) return checkout;
  }
  return undefined;
}

/** Gives `checkoutOf` for many paths, which also knows the worktrees that forkmux has removed. */
export function checkoutFinder(): (folder: string) => Checkout | undefined {
  const known = new Map<string, Checkout | undefined>();
  let ours: Worktree[] | undefined;
  return (folder) => {
    if (known.has(folder)) return known.get(folder);
    const removed = existsSync(folder)
      ? undefined
      : (ours ??= bestEffort(readLedger)?.worktrees ?? []).find(({ path }) =>
          isWithin(path, folder),
        );
    const checkout = removed
      ? { root: removed.path, project: projectOf(removed.common), common: removed.common }
      : checkoutOf(folder);
    return known.set(folder, checkout).get(folder);
  };
}

/** The same place in the repository's main folder. */
export const inProject = (path: string, checkout: Checkout | undefined): string =>
  checkout ? join(checkout.project, relative(checkout.root, path)) : path;

/** The roots of all its worktrees, with those that git or forkmux still remembers. */
export function rootsOf({ project, common }: Checkout): string[] {
  const linked = namesIn(join(common, 'worktrees')).flatMap((name) => {
    const folder = join(common, 'worktrees', name);
    const link = firstLine(join(folder, 'gitdir'));
    return link ? dirname(resolve(folder, link)) : [];
  });
  const ours = (bestEffort(readLedger)?.worktrees ?? []).filter((each) => each.common === common);
  return [...new Set([project, ...linked, ...ours.map(({ path }) => path)])];
}

export function remoteOf({ common }: Checkout): string | undefined {
  const config = bestEffort(() => readText(join(common, 'config')));
  return config?.match(/^\[remote "origin"\][^[]*?^\s*url\s*=\s*(.+)/m)?.[1];
}

/** The same for a repository's ssh and https addresses, and without any password in them. */
export const remoteName = (address: string): string =>
  address
    .trim()
    .replace(/^(\w+:\/\/)?([^/]*@)?|(\.git)?\/*$/g, '')
    .replace(/:(\d+\/)?/, '/')
    .toLowerCase();

function checkoutAt(root: string): Checkout | undefined {
  const dotGit = join(root, '.git');
  const stats = statSync(dotGit, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (stats.isDirectory()) return { root, project: root, common: dotGit };
  const own = resolve(root, firstLine(dotGit)!.replace(/^gitdir: /, ''));
  const shared = firstLine(join(own, 'commondir'));
  // A submodule has a git folder of its own, and a pruned worktree has none left.
  if (!shared && basename(dirname(own)) !== 'worktrees')
    return { root, project: root, common: own };
  const common = realPath(resolve(own, shared ?? '../..'));
  return { root, project: projectOf(common), common };
}

const projectOf = (common: string): string =>
  basename(common).startsWith('.') ? dirname(common) : common;

const firstLine = (path: string): string | undefined => readText(path)?.replace(/\r?\n$/, '');
