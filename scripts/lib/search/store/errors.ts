import { codeOf, ForkmuxError, isUnwritable, messageOf } from '../../system/errors.ts';
import { cachePath, shortPath } from '../../system/paths.ts';

/** SQLite's own words for its codes, as the package gives no number when a step of a query fails. */
const DAMAGED =
  /^(Failed to open database: )?(database disk image is malformed|file is not a database|malformed (JSON|database schema)|unsupported file format|no such (table|column)|vtable constructor failed|fts5: corruption|invalid fts5 file format)/;
const DISK = /disk is full|readonly database|unable to open database|disk I\/O/i;

const isFromSqlite = (error: unknown, words: RegExp): boolean =>
  codeOf(error) === 'ERR_SQLITE_ERROR' && words.test(messageOf(error));

/** The index cannot be read, and must be made again. */
export const isDamage = (error: unknown): boolean => isFromSqlite(error, DAMAGED);

/** The error that SQLite itself gives on meeting damage. */
export const damageError = (found: unknown): Error =>
  Object.assign(new Error(`database disk image is malformed: ${String(found)}`), {
    code: 'ERR_SQLITE_ERROR',
  });

/** The disk is full or read-only, or a sandbox denies it. */
export const isDiskTrouble = (error: unknown): boolean =>
  isUnwritable(error) || isFromSqlite(error, DISK);

export const diskError = (error: unknown): ForkmuxError =>
  new ForkmuxError(
    'unwritable',
    `Cannot write the index in ${shortPath(cachePath())}, or the archive: ${messageOf(error)}. Free some space or make the folder writable, then run the command again.`,
    { cause: error },
  );
