import { constants, setPriority } from 'node:os';
import { loadConfig } from '../config/load.ts';
import { pause } from '../system/wait.ts';
import { maintain } from './maintain.ts';
import { SETTLED_MS } from './store/unchanged.ts';

/**
 * Keeps the index up to date, after a turn or a query. If another worker is making vectors, this
 * one only reads what is new and leaves it to that one. Nobody hears of a failure here: the next
 * query meets the same trouble, and says so.
 */
export async function main(argv: string[]): Promise<void> {
  if (!loadConfig().backgroundIndexing) return;
  setPriority(constants.priority.PRIORITY_LOW);
  // A turn's last records reach the disk only after its hook has fired.
  if (argv.includes('--after-turn')) await pause(SETTLED_MS + 500);
  await maintain({ keyword: argv.includes('--keyword'), download: argv.includes('--download') });
}
