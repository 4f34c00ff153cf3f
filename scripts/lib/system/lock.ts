import fs from 'node:fs';
import { dirname } from 'node:path';
import { lockSync } from 'proper-lockfile';
import { codeOf, ForkmuxError } from './errors.ts';
import { makeFolder } from './files.ts';
import { pause } from './wait.ts';

/** A holder touches its lock every second, so one this old was left by a process that died. */
const STALE_MS = 8000;

export interface Lock {
  /** Throws if this process stalled for so long that another took over. Call it before a write. */
  assertHeld(): void;
  /** Its last holder died, perhaps half way through its work. */
  takenOver: boolean;
}

interface Held {
  isHeld(): boolean;
  release(): void;
  takenOver?: boolean;
}

/**
 * Runs `work` while no other process holds the lock on `path`, which need not exist. After
 * `seconds` of waiting it fails with the code `locked`.
 */
export async function withLock<T>(
  path: string,
  work: (lock: Lock) => Promise<T> | T,
  { seconds = 120 }: { seconds?: number } = {},
): Promise<T> {
  makeFolder(dirname(path));
  const deadline = Date.now() + seconds * 1000;
  let held = tryLock(path) ?? takeOver(path);
  for (let round = 1; !held; round++) {
    if (Date.now() >= deadline) {
      throw new ForkmuxError('locked', `Another forkmux is changing ${path}. Try again shortly.`);
    }
    await pause(5 + Math.random() * Math.min(round * 10, 100));
    held = tryLock(path) ?? takeOver(path);
  }

  const { isHeld, release, takenOver = false } = held;
  const assertHeld = (): void => {
    if (isHeld()) return;
    throw new ForkmuxError(
      'lock_lost',
      `This process stalled and lost its lock on ${path}. Try again.`,
    );
  };
  try {
    return await work({ assertHeld, takenOver });
  } finally {
    release();
  }
}

/** For work that one process at a time does for all. False if another was still at it. */
export function unlessLocked(
  path: string,
  work: () => Promise<unknown>,
  seconds = 0,
): Promise<boolean> {
  return withLock(path, work, { seconds }).then(
    () => true,
    (error: unknown) => {
      if (codeOf(error) !== 'locked') throw error;
      return false;
    },
  );
}

/**
 * proper-lockfile's own takeover lets two contenders both see a stale lock, and the slower one
 * remove the lock that the faster has just made. So it is off, and removers take turns instead.
 */
function takeOver(path: string): Held | undefined {
  if (!isStale(path)) return undefined;
  const turn = tryLock(`${path}.takeover`, STALE_MS);
  if (!turn) return undefined;
  try {
    if (isStale(path)) fs.rmSync(`${path}.lock`, { recursive: true, force: true });
    const held = tryLock(path);
    return held && { ...held, takenOver: true };
  } finally {
    turn.release();
  }
}

function tryLock(path: string, stale = Infinity): Held | undefined {
  // While the lock's folder is open, no later one can be given its inode number.
  let folder: number | undefined;
  const isHeld = (): boolean => statOf(path)?.ino === fs.fstatSync(folder!).ino;
  // proper-lockfile removes a lock on release and at exit without asking whose it now is.
  const rmdirSync = (lock: string): void => {
    if (folder === undefined || isHeld()) fs.rmdirSync(lock);
  };
  try {
    const { mkdirSync, statSync, utimesSync } = fs;
    const unlock = lockSync(path, {
      fs: { mkdirSync, statSync, utimesSync, rmdirSync },
      realpath: false,
      stale,
      update: 1000,
      onCompromised: () => {},
    });
    folder = fs.openSync(`${path}.lock`, 'r');
    const release = (): void => {
      try {
        unlock();
      } catch {
        // The work is done and must not be reported as failed. The lock goes stale by itself.
      }
      fs.closeSync(folder!);
    };
    return { isHeld, release };
  } catch (error) {
    if (codeOf(error) === 'ELOCKED') return undefined;
    throw error;
  }
}

function isStale(path: string): boolean {
  const lock = statOf(path);
  return lock !== undefined && Math.abs(Date.now() - lock.mtimeMs) > STALE_MS;
}

const statOf = (path: string): fs.Stats | undefined =>
  fs.statSync(`${path}.lock`, { throwIfNoEntry: false });
