import { basename, dirname, relative } from 'node:path';
import type { Checkout } from '../../git/project.ts';
import { isWithin } from '../../system/paths.ts';
import type { Deeds } from '../why/deeds.ts';
import { lineToken, squeeze, TELLING, writtenBy } from '../why/text.ts';
import type { Index } from './database.ts';
import { conditionsFor, type Stale } from './rows.ts';

/** So many of the files that a conversation changed are listed with it. */
const LISTED_FILES = 20;

interface Where {
  key: number;
  part: number;
  turn: number;
  cwd: string | undefined;
  checkoutOf(folder: string): Checkout | undefined;
}

export function storeDeeds(index: Index, where: Where, { edits, commits, runs }: Deeds): void {
  const { key, part, turn } = where;
  for (const { call, at, path, by, isBlind, hunks, reason } of edits) {
    const { text, lengths, added, removed } = writtenBy(hunks);
    const id = index.value<number>(
      'INSERT INTO edits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id',
      ...[key, part, turn, call, at, path, basename(path), ...placeOf(path, where), by],
      ...[isBlind ? 1 : 0, text, JSON.stringify(lengths), JSON.stringify(removed), reason],
    )!;
    const tokens = added.filter(({ length }) => length >= TELLING).map(lineToken);
    index.run(
      'INSERT INTO lines (rowid, tokens) VALUES (CAST(? AS INTEGER), ?)',
      id,
      tokens.join(' '),
    );
  }
  for (const { call, at, until, hash, text, reason } of commits) {
    index.run(
      'INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)',
      ...[key, part, turn, call, at, until, hash ?? null, squeeze(text), reason],
    );
  }
  for (const { call, at, until, folder, copies, reason } of runs) {
    index.run(
      'INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)',
      ...[key, part, turn, call, at, until, folder, Number(copies), reason],
    );
  }
}

/** Without `stale`, all of a conversation's. */
export function dropDeeds(index: Index, key: number, stale?: Stale[]): void {
  for (const [condition, ...values] of conditionsFor(key, stale)) {
    index.run(
      `DELETE FROM lines WHERE rowid IN (SELECT id FROM edits WHERE ${condition})`,
      ...values,
    );
    for (const table of ['edits', 'commits', 'runs'])
      index.run(`DELETE FROM ${table} WHERE ${condition}`, ...values);
  }
}

/** The files that a conversation changed most often, as JSON. */
export const filesOf = (index: Index, key: number): string =>
  index.value(
    `SELECT json_group_array(file) FROM (SELECT file FROM edits WHERE conversation = ? AND file NOT NULL
       GROUP BY file ORDER BY count(*) DESC, file LIMIT ${LISTED_FILES})`,
    key,
  )!;

/** A file's project and its path in that. Scratch files, which are in none, have neither. */
function placeOf(path: string, { cwd, checkoutOf }: Where): [string | null, string | null] {
  const checkout = path ? checkoutOf(dirname(path)) : undefined;
  const root = checkout?.root ?? (cwd && isWithin(cwd, path) ? cwd : undefined);
  return [checkout?.project ?? null, (root && relative(root, path)) || null];
}
