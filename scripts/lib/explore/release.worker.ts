import { release } from '../history/gc.ts';

/** For a `pick` that runs in one of the forks that it closes. */
export async function main(paths: string[]): Promise<void> {
  process.chdir('/');
  await release(paths, { cwd: '/' });
}
