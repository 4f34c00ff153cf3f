import { unlessLocked } from '../system/lock.ts';
import { cachePath } from '../system/paths.ts';
import { watchRound } from './round.ts';

/** Follows the forks of an exploration, unless another watcher is at it. */
export async function main([round]: string[]): Promise<void> {
  await unlessLocked(cachePath('explore', round!), () => watchRound(round!));
}
