import { test } from 'uvu';
import { findProgram } from '../../scripts/lib/system/programs.ts';

/** `test` where these programs are on PATH. Elsewhere the test is skipped, and the run says so. */
export function testWith(...programs) {
  const missing = programs.filter((program) => !findProgram(program));
  if (missing.length === 0) return test;
  return (name, handler) => {
    console.log(`Needs ${missing.join(' and ')}: ${name}`);
    test.skip(name, handler);
  };
}

/** File permissions bind root only once it has given up its right to override them. */
const DROP = '-dac_override,-dac_read_search';
const UNPRIVILEGED =
  process.getuid() === 0 ? ['setpriv', `--bounding-set=${DROP}`, `--inh-caps=${DROP}`] : [];

/** For a test that uses `runUnprivileged`. */
export const testUnprivileged = testWith(...UNPRIVILEGED.slice(0, 1));

/** As `box.run`, but bound by file permissions even where the tests run as root. */
export function runUnprivileged(box, args, options) {
  const [program, ...words] = [...UNPRIVILEGED, 'forkmux', ...args];
  return box.exec(program, words, options);
}
