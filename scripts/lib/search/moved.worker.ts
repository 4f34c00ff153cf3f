import { loadConfig } from '../config/load.ts';
import { indexExists, withIndex } from './store/database.ts';
import { refresh } from './store/refresh.ts';

/**
 * For when conversations have moved to another folder under the same ids: index and archive take
 * the new paths at once. Their text is the same, so their vectors stay.
 */
export async function main(ids: string[]): Promise<void> {
  if (!indexExists()) return;
  const isMoved = ({ id }: { id: string }): boolean => ids.includes(id);
  await withIndex((index) => refresh(index, loadConfig(), { only: isMoved, again: isMoved }));
}
