import { existsSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { UsageError } from '../system/errors.ts';
import { realPath } from '../system/files.ts';
import { isWithin, shortPath, userPath } from '../system/paths.ts';
import { oneLine } from '../system/text.ts';

/**
 * Typed paths as paths from a project's root. They may lie in any of `roots`, which are folders of one
 * repository. A relative one starts at the first of `folders` that is in one.
 */
export function pathsInProject(typed: string[], roots: string[], folders: string[]): string[] {
  const rootOf = (path: string): string | undefined =>
    roots.filter((root) => isWithin(root, path)).sort((a, b) => b.length - a.length)[0];
  const from = folders.map(realPath).find(rootOf) ?? roots[0]!;
  return typed.map((word) => {
    if (!word)
      throw new UsageError('A path is empty. Give a file or folder, or . for this folder.');
    // The agents complete a file's name after an @.
    const isMention = word.startsWith('@') && !existsSync(join(from, word.split('/')[0]!));
    const whole = userPath(isMention ? word.slice(1) : word, from);
    // The last part may be a link, which is then the file that is meant.
    const path = [join(realPath(dirname(whole)), basename(whole)), realPath(whole)].find(rootOf);
    if (path) return relative(rootOf(path)!, path);
    throw new UsageError(
      `"${oneLine(word)}" is outside ${shortPath(roots[0]!)}. Give a path in the project.`,
      'bad_path',
    );
  });
}
