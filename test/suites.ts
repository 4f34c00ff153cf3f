/** Which test files the quick run has, and in which order files run. */
import fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { root } from './support/sandbox.ts';

const folder = join(root, 'test');
const TIMES = join(folder, 'times.json');

const readTimes = () => JSON.parse(fs.readFileSync(TIMES, 'utf8'));

/** Longest first, so that no core waits at the end. A file that was never timed may be long. */
export function testFiles() {
  const times = readTimes();
  const secondsOf = (file) => times[file] ?? Number.MAX_SAFE_INTEGER;
  return fs
    .readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith('.test.ts') && !file.includes('node_modules'))
    .sort()
    .sort((one, other) => secondsOf(other) - secondsOf(one));
}

export function saveTimes(measured) {
  const times = { ...readTimes(), ...measured };
  const kept = testFiles()
    .sort()
    .map((file) => [file, times[file]]);
  fs.writeFileSync(TIMES, `${JSON.stringify(Object.fromEntries(kept), null, 2)}\n`);
}

/** The files directly in test/, which have the main job, and the unit tests: those with no sandbox. */
export const isQuick = (file) => !file.includes('/') || !usesSandbox(join(folder, file));

function usesSandbox(file, seen = new Set()) {
  if (file === join(folder, 'support/sandbox.ts')) return true;
  if (!file.startsWith(folder) || seen.has(file)) return false;
  seen.add(file);
  const imports = fs.readFileSync(file, 'utf8').matchAll(/^(?:import |\}).*'(\..*\.ts)';$/gm);
  return [...imports].some(([, path]) => usesSandbox(resolve(dirname(file), path), seen));
}
