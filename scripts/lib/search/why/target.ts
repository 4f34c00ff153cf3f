import { existsSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { type Commit, findCommit, type LineRange } from '../../git/blame.ts';
import { type Checkout, checkoutOf } from '../../git/project.ts';
import { ForkmuxError, UsageError } from '../../system/errors.ts';
import { isFolder, realPath } from '../../system/files.ts';
import { isWithin, shortPath, userPath } from '../../system/paths.ts';
import { oneLine } from '../../system/text.ts';

/** What is asked about: lines of a file, or what a commit added. */
export type Target = { root: string; checkout?: Checkout } & (
  | { path: string; range?: LineRange; rev?: string; commit?: undefined }
  | { commit: Commit & { parent?: string } }
);

/** `a.ts:4`, `a.ts:4-9`, a compiler's `a.ts:4:17:`, and a forge's `a.ts#L4-L9`. */
const LINES = /^([^]+?)(?::|#L?)(\d+)(?:[-–,]L?(\d+)|:\d+)?:?$/;

export async function findTarget(
  typed: string,
  rev: string | undefined,
  cwd: string,
): Promise<Target> {
  const exists = (name: string): boolean => existsSync(userPath(name, cwd));
  // Claude Code completes a file's name after an `@`.
  const word =
    exists(typed) || !/^@[^{^~]/.test(typed) || exists(typed.split(/[:#]/)[0]!)
      ? typed
      : typed.slice(1);
  const [, name = word, first, last = first] = (!exists(word) && LINES.exec(word)) || [];
  const range: LineRange | undefined = first ? [Number(first), Number(last)] : undefined;
  if (range && (range[0] < 1 || range[1] < range[0] || range[1] > 1e9))
    throw new UsageError(
      `"${oneLine(typed)}" names no lines. They count from 1, as in a.ts:4 or a.ts:4-9.`,
    );

  const file = realPath(userPath(name, cwd));
  if (isFolder(file))
    throw new UsageError(`${oneLine(name)} is a folder. Give a file or a commit.`);
  const checkout = checkoutOf(
    existsSync(file) || rev !== undefined ? dirname(file) : realPath(cwd),
  );
  const root = checkout?.root ?? (isWithin(realPath(cwd), file) ? realPath(cwd) : dirname(file));
  const path = relative(root, file);
  if (rev !== undefined) {
    const commit = checkout && (await findCommit(root, rev));
    if (commit) return { root, checkout, path, range, rev: commit.hash };
    throw new ForkmuxError(
      'unknown_commit',
      `${shortPath(root)} has no commit "${oneLine(rev)}". git log lists them.`,
    );
  }
  if (existsSync(file)) return { root, checkout, path, range };
  const commit = checkout && !range ? await findCommit(root, word) : undefined;
  if (commit) return { root, checkout, commit };
  throw new ForkmuxError(
    'no_file',
    `There is no file ${range ? '' : 'or commit '}"${oneLine(name)}" here. For a file that is gone, give --rev and a commit that has it.`,
  );
}
