import { existsSync, renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import { ForkmuxError } from '../../system/errors.ts';
import { sizeOf } from '../../system/files.ts';
import type { Address, Relocation } from '../filing.ts';
import { rewrite } from '../jsonl/rewrite.ts';
import { pathEdits } from './path-fields.ts';
import { copyBelongings, fileAt, forwardResults, removeBelongings } from './side-files.ts';

export function relocation(from: Address, to: Address): Relocation {
  const [original, target] = [fileAt(from), fileAt(to)];
  const draft = `${target}.draft`;
  return {
    async prepare(keepTime) {
      if (target !== original && existsSync(target)) {
        throw new ForkmuxError(
          'already_there',
          `${target} exists as well as ${original}. Remove the one that you do not want.`,
        );
      }
      const rewritten = await rewrite(original, draft, pathEdits(from, to));
      await copyBelongings(from, to);
      const { atime, mtime } = statSync(original);
      if (keepTime) utimesSync(draft, atime, mtime);
      return rewritten;
    },
    commit({ bytes }) {
      if (sizeOf(original) !== bytes) {
        throw new ForkmuxError(
          'in_use',
          `Something wrote to ${original} during the move. End that program, then move it again.`,
        );
      }
      // The original goes first, since the client cannot resume an id that it finds twice.
      renameSync(original, target);
      renameSync(draft, target);
    },
    isCommitted: () => !existsSync(draft),
    rollBack() {
      if (!existsSync(original) && existsSync(target)) renameSync(target, original);
    },
    discard: () => rmSync(draft, { force: true }),
    tidy() {
      if (target === original) return;
      removeBelongings(from);
      forwardResults(from, to);
    },
  };
}
