import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import * as assert from 'uvu/assert';
import { cli } from './sandbox.ts';

export const FAULTS = ['SIGKILL', 'ENOSPC', 'EROFS'];

const preloadCode = transformSync(
  fs.readFileSync(new URL('fault-preload.ts', import.meta.url), 'utf8'),
  { loader: 'ts', format: 'cjs' },
).code;

/**
 * Runs the built forkmux, as `box.run` does, with a fault at its `at`th side effect: a write, rename,
 * removal, SQLite commit or child process. `SIGKILL` kills it there; `ENOSPC` and `EROFS` fail its
 * writes from there on. Child processes are not affected. With `matching`, only the steps that match
 * are counted. The result also has `steps`, up to the fault, and `struck`, the step that it hit.
 */
export async function runWithFault(
  box,
  args,
  { fault = 'SIGKILL', at = 1, matching, program = cli, keepLocks = false, ...options } = {},
) {
  const preload = join(box.base, 'fault-preload.cjs');
  if (!fs.existsSync(preload)) fs.writeFileSync(preload, preloadCode);
  const log = join(box.base, `steps-${randomUUID()}`);
  const plan = { fault, at: Math.min(at, 1e9), matching: matching?.source, log };
  const result = await box.exec(process.execPath, ['--require', preload, program, ...args], {
    ...options,
    env: { ...options.env, FAULT_PLAN: JSON.stringify(plan) },
  });
  const lines = fs.readFileSync(log, 'utf8').split('\n').filter(Boolean).map(JSON.parse);
  fs.rmSync(log);
  const steps = lines.map(({ step }) => step);
  if (!keepLocks) ageLocks(steps);
  return Object.assign(result, { steps, struck: lines.find(({ struck }) => struck)?.step });
}

/**
 * Calls `round(run, at)` for step 1, 2… until the command ends before the fault is reached. A round
 * sets the scene, calls `run(box, args, options)` once, and checks what is left. `every` skips steps.
 * Gives the steps that were hit.
 */
export async function atEachStep(fault, round, { every = 1, matching } = {}) {
  const hit = [];
  for (let at = 1; ; at += every) {
    let last;
    const run = async (box, args, options) =>
      (last = await runWithFault(box, args, { ...options, fault, at, matching }));
    try {
      await round(run, at);
    } catch (error) {
      error.message += `\n    after ${fault} at step ${at}: ${last?.struck}\n    ${last?.stderr}`;
      throw error;
    }
    if (!last.struck) break;
    hit.push(last.struck);
  }
  if (hit.length === 0) throw new Error(`The command had no step for ${fault} to hit.`);
  return hit;
}

/** Saves the next command the seconds that it would wait before it takes over a dead one's lock. */
function ageLocks(steps) {
  const long = new Date(Date.now() - 600_000);
  for (const step of steps) {
    const lock = step.match(/^mkdir (.*\.lock)$/)?.[1];
    if (lock && fs.existsSync(lock)) fs.utimesSync(lock, long, long);
  }
}

/** Gives a function that puts the whole home back as it is now. */
export function keepHome(box) {
  const copy = fs.mkdtempSync(join(box.base, 'copy-'));
  fs.cpSync(box.home, copy, { recursive: true, verbatimSymlinks: true });
  return () => {
    fs.rmSync(box.home, { recursive: true, maxRetries: 5 });
    execFileSync('cp', ['-Rp', copy, box.home]);
  };
}

/** However a write was cut short, no file is half written. Its drafts go with the next run. */
export function assertOldOrNew(files, old, next) {
  for (const path of new Set([files, old, next].flatMap(Object.keys))) {
    if (!path.endsWith('.draft'))
      assert.ok([old[path], next[path]].includes(files[path]), `${path} is ${files[path]}`);
  }
}

/** For a check that this machine cannot make. The runner shows the line. */
export const notRun = (reason) => console.log(`\nNOT RUN: ${reason}`);
