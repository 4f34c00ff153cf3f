import { release } from '../history/gc.ts';

/** Nobody waits for this, and on a busy machine agents are slow to end. */
const PATIENCE_SECONDS = 60;

/** For a `pick` that runs in one of the forks that it closes. */
export async function main(paths: string[]): Promise<void> {
  await release(paths, { cwd: '/' }, PATIENCE_SECONDS);
}
