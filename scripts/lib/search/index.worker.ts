import { constants, setPriority } from 'node:os';
import { parseArgs } from 'node:util';
import { loadConfig } from '../config/load.ts';
import { leaveNotice } from '../conversation/inbox.ts';
import { messageOf } from '../system/errors.ts';
import { afterTurns } from './after-turn.ts';
import { maintain } from './maintain.ts';

const FLAG = { type: 'boolean' } as const;

/**
 * Keeps the index up to date, after a turn or a query. If another worker is making vectors, this
 * one only reads what is new and leaves it to that one. Only a conversation that it works `--for`
 * hears of a failure: the next query meets the same trouble, and says so.
 */
export async function main(args: string[]): Promise<void> {
  const { values } = parseArgs({
    args,
    options: { keyword: FLAG, download: FLAG, 'after-turn': FLAG, for: { type: 'string' } },
  });
  const { keyword, download, for: asker } = values;
  if (!asker && !loadConfig().backgroundIndexing) return;
  setPriority(constants.priority.PRIORITY_LOW);
  const work = (): Promise<number> => maintain({ keyword, download });
  if (asker) await work().catch((error) => leaveNotice(asker, `forkmux: ${messageOf(error)}`));
  else await (values['after-turn'] ? afterTurns(work) : work());
}
