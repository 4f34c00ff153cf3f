import { AsyncLocalStorage } from 'node:async_hooks';
import { spawnSync } from 'node:child_process';
import { writeSync } from 'node:fs';
import { codeOf } from './errors.ts';
import { block } from './wait.ts';

/** Writes a line without setting up `process.stdout`, which takes milliseconds. */
export function print(fd: 1 | 2, text: string): void {
  const bytes = Buffer.from(`${text}\n`);
  for (let done = 0; done < bytes.length;) {
    try {
      done += writeSync(fd, bytes, done);
    } catch (error) {
      if (codeOf(error) === 'EPIPE' || codeOf(error) === 'EIO') return;
      if (codeOf(error) !== 'EAGAIN') throw error;
      block(2);
    }
  }
}

let listener: (text: string) => void = (text) => process.emitWarning(text, 'ForkmuxWarning');

let calls: AsyncLocalStorage<typeof listener> | undefined;

/** Tells the user of something that was mended on the way, from however deep in the library. */
export const warn = (text: string): void => (calls?.getStore() ?? listener)(text);

/** Gives the warnings of `work` alone to `listen`, for a program that makes several calls at once. */
export const withWarningsTo = <T>(listen: typeof listener, work: () => T): T =>
  (calls ??= new AsyncLocalStorage()).run(listen, work);

export function onWarning(listen: (text: string) => void): void {
  listener = listen;
}

/** Shows text in the user's pager. */
export function page(text: string): void {
  const { status } = spawnSync(process.env.PAGER || 'less', {
    shell: true,
    input: `${text}\n`,
    stdio: ['pipe', 'inherit', 'ignore'],
    env: { LESS: 'FRX', ...process.env },
  });
  if (status === 127) print(1, text);
}
