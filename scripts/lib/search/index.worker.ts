import { constants, setPriority } from 'node:os';
import { loadConfig } from '../config/load.ts';
import { afterTurns } from './after-turn.ts';
import { maintain } from './maintain.ts';

/**
 * Keeps the index up to date, after a turn or a query. If another worker is making vectors, this
 * one only reads what is new and leaves it to that one. Nobody hears of a failure here: the next
 * query meets the same trouble, and says so.
 */
export async function main(argv: string[]): Promise<void> {
  if (!loadConfig().backgroundIndexing) return;
  setPriority(constants.priority.PRIORITY_LOW);
  const work = (): Promise<number> =>
    maintain({ keyword: argv.includes('--keyword'), download: argv.includes('--download') });
  await (argv.includes('--after-turn') ? afterTurns(work) : work());
}
