import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { unlessMissing } from './files.ts';

/** The folder that holds package.json and dist. Bundles have `__dirname`; the source does not. */
export const packageRoot: string =
  typeof __dirname === 'string'
    ? join(__dirname, '..')
    : fileURLToPath(new URL('../../..', import.meta.url));

/** The folder that an environment variable names, else the one under the home. */
export function folderFrom(variable: string, underHome: string): string {
  return userPath(process.env[variable] || `~/${underHome}`);
}

/** Claude Code's config folder, which is also where get-forked keeps the tree. */
export const claudeHome = (): string => folderFrom('CLAUDE_CONFIG_DIR', '.claude');

export const configPath = (...parts: string[]): string =>
  join(folderFrom('XDG_CONFIG_HOME', '.config'), 'forkmux', ...parts);

export const dataPath = (...parts: string[]): string =>
  join(folderFrom('XDG_DATA_HOME', '.local/share'), 'forkmux', ...parts);

export const cachePath = (...parts: string[]): string =>
  join(folderFrom('XDG_CACHE_HOME', '.cache'), 'forkmux', ...parts);

/** Makes a path as a user types it absolute. No shell expands `~` in a slash command or a file. */
export function userPath(typed: string, from?: string): string {
  const expanded = typed.replace(/^~(?=\/|$)/, () => homedir());
  return from ? resolve(from, expanded) : resolve(expanded);
}

/** A path for people to read. */
export function shortPath(path: string): string {
  const home = homedir();
  return isWithin(home, path) ? `~${path.slice(home.length)}` : path;
}

export const isWithin = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(`${folder}/`);

/** Gives a test of whether a conversation's folder is this one or under it, through a link or not. */
export function folderTest(
  typed: string,
  from?: string,
): (cwd: string | null | undefined) => boolean {
  const path = userPath(typed, from);
  const starts = [path, unlessMissing(() => realpathSync(path)) ?? path].map((folder) =>
    folder.replace(/\/?$/, '/'),
  );
  return (cwd) => Boolean(cwd) && starts.some((start) => `${cwd}/`.startsWith(start));
}
