import { loadConfig } from '../config/load.ts';
import { catchUp } from './catch-up.ts';
import { admitter, type Filter } from './query/scope.ts';
import { withIndex } from './store/database.ts';
import { type Listed, listedOf, rowsWhere } from './store/rows.ts';

/** The indexed conversations, newest first. A subagent's thread is part of the one that ran it. */
export function listConversations(
  filter: Filter = {},
): Promise<{ conversations: Listed[]; notes: string[] }> {
  return withIndex(async (index) => {
    const notes = await catchUp(index, loadConfig(), { keyword: true });
    const rows = rowsWhere(
      index,
      `coalesce(subagent_of, '') NOT IN (SELECT id FROM conversations) ORDER BY updated_at DESC`,
    );
    return { conversations: rows.filter(admitter(filter)).map(listedOf), notes };
  });
}
