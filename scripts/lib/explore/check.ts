import { closeSync, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { environmentFor } from '../fork/inherit.ts';
import { readLedger } from '../git/ledger.ts';
import { gitFreeEnvironment } from '../git/run.ts';
import { filesOf, sideAt } from '../git/versions.ts';
import { isFolder, makeFolder, readPart, sizeOf } from '../system/files.ts';
import { cachePath } from '../system/paths.ts';
import { shell } from '../system/shell.ts';
import { newId } from '../system/store.ts';
import { harmless } from '../system/text.ts';
import type { Node } from '../tree/node.ts';
import type { CheckResult } from './trials.ts';

const USUAL_SECONDS = 3600;
const OUTPUT_BYTES = 2000;

/** Runs the user's check in a fork's folder. Whatever it started ends with it. */
export async function runCheck(
  command: string,
  { id, name, cwd }: Node,
  seconds = USUAL_SECONDS,
): Promise<CheckResult> {
  if (!isFolder(cwd)) return unrunnable(`The folder ${cwd} is gone.`);
  const allowed = gitFreeEnvironment();
  const inherited = Object.entries(environmentFor(undefined)).filter(([key]) => key in allowed);
  // A pipe would keep us waiting for a server that the command leaves running.
  const log = join(makeFolder(cachePath('explore')), `${newId()}.log`);
  const output = openSync(log, 'w', 0o600);
  try {
    const started = Date.now();
    const running = shell({
      cwd,
      detached: true,
      stdio: ['ignore', output, output],
      env: { ...Object.fromEntries(inherited), PWD: cwd, FORKMUX_ID: id, FORKMUX_FORK_NAME: name },
    })`exec /bin/sh -c ${command}`;
    let timed_out = false;
    const timer = setTimeout(() => {
      timed_out = true;
      endGroup(running.pid);
    }, seconds * 1000);
    const { exitCode } = await running;
    clearTimeout(timer);
    endGroup(running.pid);

    const tail = readPart(log, Math.max(0, sizeOf(log) - OUTPUT_BYTES), OUTPUT_BYTES);
    return {
      passed: exitCode === 0,
      seconds: (Date.now() - started) / 1000,
      exit_code: exitCode,
      timed_out,
      output: harmless(tail.toString()).trim(),
      tree: await treeIn(cwd).catch(() => undefined),
    };
  } finally {
    closeSync(output);
    rmSync(log, { force: true });
  }
}

export const unrunnable = (output: string): CheckResult => ({
  passed: false,
  seconds: 0,
  exit_code: null,
  timed_out: false,
  output,
});

/** Names a folder's files as they are now. Undefined outside git. */
export async function treeIn(cwd: string): Promise<string | undefined> {
  const ledger = readLedger();
  const side = await sideAt(cwd, ledger);
  return side && (await filesOf(ledger, side)).tree;
}

function endGroup(leader: number | undefined): void {
  try {
    if (leader) process.kill(-leader, 'SIGKILL');
  } catch {
    // Nothing of it is left.
  }
}
