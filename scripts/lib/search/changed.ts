import { existsSync } from 'node:fs';
import { basename, normalize, relative } from 'node:path';
import { checkoutOf } from '../git/project.ts';
import { isFolder, realPath } from '../system/files.ts';
import { isWithin, userPath } from '../system/paths.ts';
import type { Hit } from './query/rank.ts';
import { snippetOf } from './query/snippet.ts';
import type { Index } from './store/database.ts';
import { listedOf, type Row, rowsWhere, turnAt } from './store/rows.ts';

/** The last turn in which each conversation changed a file, by the conversation's key. */
export function turnsThatChanged(index: Index, typed: string, cwd: string): Map<number, number> {
  const path = realPath(userPath(typed, cwd));
  const checkout = checkoutOf(path);
  const isHere = existsSync(path);
  const own = checkout ? relative(checkout.root, path) : normalize(typed);
  const isAt = (each: string, end: string): boolean =>
    isFolder(path) ? each.includes(`/${end}/`) : each.endsWith(`/${end}`);
  const edits = index.all<{
    key: number;
    turn: number;
    at: number;
    path: string;
    project: string | null;
    file: string | null;
  }>(
    `SELECT conversation AS key, max(turn) AS turn, at, path, project, file FROM edits
     WHERE ${isFolder(path) ? 'instr(path, ?) OR file NOT NULL' : 'name = ?'} GROUP BY conversation, path`,
    basename(path),
  );

  const turns = new Map<number, number>();
  for (const edit of edits) {
    const { project, file } = edit;
    const isElsewhere = project !== null && project !== checkout?.project && existsSync(project);
    const isIt =
      isWithin(path, edit.path) ||
      (project === checkout?.project && (own === '' || isWithin(own, file ?? ''))) ||
      // A folder that is gone may be this one under its old name. A name that is not here fits anywhere.
      (isHere
        ? !isElsewhere && project !== checkout?.project && isAt(edit.path, own)
        : isAt(edit.path, normalize(typed)));
    if (!isIt) continue;
    const above = index.value<number>(
      'SELECT key FROM conversations WHERE id = (SELECT subagent_of FROM conversations WHERE key = ?)',
      edit.key,
    );
    const [key, turn] = above
      ? [above, turnAt(index, above, new Date(edit.at).toISOString())]
      : [edit.key, edit.turn];
    turns.set(key, Math.max(turn, turns.get(key) ?? 0));
  }
  return turns;
}

/** With no query, the hits are those turns, newest first. */
export function hitsAt(
  index: Index,
  turns: Map<number, number>,
  admits: (row: Row) => boolean,
  limit = 5,
): Hit[] {
  const keys = JSON.stringify([...turns.keys()]);
  return rowsWhere(index, 'key IN (SELECT value FROM json_each(?)) ORDER BY updated_at DESC', keys)
    .filter(admits)
    .slice(0, limit)
    .map((row) => {
      const turn = turns.get(row.key)!;
      const prompt = index.value<string>(
        'SELECT prompt FROM turns WHERE conversation = ? AND number = ?',
        row.key,
        turn,
      );
      return {
        ...listedOf(row),
        score: 1,
        turn,
        matching_turns: [turn],
        ...snippetOf(prompt ?? '', []),
        forks: [],
      };
    });
}
