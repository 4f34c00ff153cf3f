import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { bestEffort } from '../../system/errors.ts';
import { realPath } from '../../system/files.ts';
import { isWithin, shortPath } from '../../system/paths.ts';
import { readLedger, worktreeAt } from '../ledger.ts';

/** They say where the user and the programs live, or where a fork came from. */
const FIXED_VARIABLES = /^(HOME|TMUX\w*|(OLD)?PWD|_|XDG_\w+|FORKMUX_\w+|\w+_(CONFIG_DIR|HOME))$/;
const LONGEST_PATH = 500;

/** Points paths into a parent's checkout at the same places in a worktree. */
export interface PathMap {
  from: string;
  to: string;
  /** Any text, such as an option or a variable's value. A path with no counterpart stays, unless `always`. */
  text(text: string, always?: boolean): string;
  /** Those that stayed. */
  stayed: Set<string>;
}

export function pathMap(
  from: string,
  to: string,
  has = (path: string): boolean => existsSync(join(to, path)),
): PathMap {
  const stayed = new Set<string>();
  const spellings = [...new Set([from, shortPath(from)])].map((path) =>
    path.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'),
  );
  const mention = new RegExp(`(?<![\\w.~-])(?:${spellings.join('|')})(?![\\w.-])`, 'g');

  /** Text does not say where a path ends, so each place where it could is tried. */
  function lacking(rest: string): string | undefined {
    const ends = rest.startsWith('/')
      ? [...rest.slice(0, LONGEST_PATH).matchAll(/[/\s:;,"'=)\]]|$/g)]
      : [];
    const paths = ends.map(({ index }) => rest.slice(1, index));
    return paths.find((path) => path && existsSync(join(from, path)) && !has(path));
  }

  function text(given: string, always = false): string {
    const real = given
      .split(':')
      .map((part) => throughLinks(part, from))
      .join(':');
    const moved = real.replace(mention, (match, at: number) => {
      const rest = real.slice(at + match.length);
      // The worktrees' folder may itself be in the checkout.
      if (isWithin(from, to) && `${from}${rest}`.startsWith(dirname(to))) return match;
      const missing = !always && lacking(rest);
      if (missing) stayed.add(join(from, missing));
      if (missing) return match;
      return match === from || shortPath(to) !== to
        ? match === from
          ? to
          : shortPath(to)
        : `/${to}`;
    });
    return moved === real ? given : moved;
  }
  return { from, to, text, stayed };
}

/** A path may reach the checkout through a link. */
function throughLinks(path: string, root: string): string {
  const real = path.startsWith('/') && !isWithin(root, path) && bestEffort(() => realPath(path));
  return real && isWithin(root, real) ? real : path;
}

export const mappedVariables = (
  env: Record<string, string>,
  { text }: PathMap,
): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).map(([name, value]) => [
      name,
      FIXED_VARIABLES.test(name) ? value : text(value),
    ]),
  );

/** The variables for a program that is to run in a folder, which may be a worktree of ours. */
export function environmentIn(cwd: string, env: Record<string, string>): Record<string, string> {
  const ledger = bestEffort(readLedger);
  const own = ledger && worktreeAt(cwd, ledger);
  for (let at = own; at; at = worktreeAt(at.origin, ledger))
    env = mappedVariables(env, pathMap(at.origin, own!.path));
  return env;
}
