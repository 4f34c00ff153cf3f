import { unlessLocked } from '../system/lock.ts';
import { cachePath } from '../system/paths.ts';
import { watchTurn } from './watch.ts';

/** Follows one turn of a fork, unless another watcher is still at it. */
export async function main([id]: string[]): Promise<void> {
  await unlessLocked(cachePath('watch', id!), () => watchTurn(id!), 1);
}
