import { type ChildProcess, fork, spawn, type StdioOptions } from 'node:child_process';
import { join } from 'node:path';
import { packageRoot } from './paths.ts';

/** What Node is given to run the `main` of `<worker>.worker.ts`. */
export const workerArguments = (worker: string): [program: string, name: string] => [
  join(packageRoot, 'dist/forkmux.cjs'),
  `worker:${worker}`,
];

/** Starts a worker in a process that outlives this one and ends by itself. */
export function startWorker(
  worker: string,
  args: string[] = [],
  stdio: StdioOptions = 'ignore',
): ChildProcess {
  const child = spawn(process.execPath, [...workerArguments(worker), ...args], {
    detached: true,
    stdio,
  });
  child.on('error', () => {}).unref();
  return child;
}

/** Starts a worker that exchanges messages with this process, and ends with it. */
export function connectWorker(worker: string): ChildProcess {
  const [program, name] = workerArguments(worker);
  return fork(program, [name], { stdio: 'ignore', execArgv: [] });
}
