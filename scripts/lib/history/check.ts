import { closeSync, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gitFreeEnvironment } from '../git/run.ts';
import { bestEffort, UsageError } from '../system/errors.ts';
import { makeFolder, readPart, sizeOf } from '../system/files.ts';
import { cachePath } from '../system/paths.ts';
import { shell } from '../system/shell.ts';
import { newId } from '../system/store.ts';
import { harmless } from '../system/text.ts';

const USUAL_SECONDS = 3600;
const OUTPUT_BYTES = 2000;

export interface CheckRun {
  passed: boolean;
  seconds: number;
  exit_code: number | null;
  timed_out: boolean;
  /** The end of what it printed. */
  output: string;
}

export interface CheckPlace {
  cwd: string;
  env: Record<string, string>;
  seconds?: number;
  signal?: AbortSignal;
}

/** Runs the user's check. Whatever it started ends with it. */
export async function runCommand(
  command: string,
  { cwd, env, seconds = USUAL_SECONDS, signal }: CheckPlace,
): Promise<CheckRun> {
  // A pipe would keep us waiting for a server that the command leaves running.
  const log = join(makeFolder(cachePath('explore')), `${newId()}.log`);
  const output = openSync(log, 'w', 0o600);
  try {
    const started = Date.now();
    const running = shell({
      cwd,
      detached: true,
      stdio: ['ignore', output, output],
      env: { ...gitFreeEnvironment(env), PWD: cwd },
    })`exec /bin/sh -c ${command}`;
    const end = (): void =>
      void bestEffort(() => running.pid && process.kill(-running.pid, 'SIGKILL'));
    let timed_out = false;
    const timer = setTimeout(() => {
      timed_out = true;
      end();
    }, seconds * 1000);
    signal?.addEventListener('abort', end);
    const { exitCode } = await running;
    signal?.removeEventListener('abort', end);
    clearTimeout(timer);
    end();

    const tail = readPart(log, Math.max(0, sizeOf(log) - OUTPUT_BYTES), OUTPUT_BYTES);
    return {
      passed: exitCode === 0,
      seconds: (Date.now() - started) / 1000,
      exit_code: exitCode,
      timed_out,
      output: harmless(tail.toString()).trim(),
    };
  } finally {
    closeSync(output);
    rmSync(log, { force: true });
  }
}

export function checkCommand(check: string | undefined): void {
  if (check?.trim() === '') throw new UsageError('--check is empty. Give it a shell command.');
}
