import { loadConfig } from '../config/load.ts';
import { readSnapshots } from '../git/snapshots.ts';

/** Throws if they are wanted and cannot be kept. */
export function wantsSnapshots(): boolean {
  if (loadConfig().autoSnapshot === false) return false;
  readSnapshots();
  return true;
}
