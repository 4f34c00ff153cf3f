/**
 * Runs each uvu test file in a process of its own, with a temporary home and an environment built
 * from nothing. docs/testing.md has the options.
 */
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { provide } from '../scripts/dev/programs.ts';
import { isQuick, saveTimes, testFiles } from './suites.ts';
import { networkEnv } from './support/network.ts';
import { root } from './support/sandbox.ts';

/** Some tests need these, and are skipped without. */
const OPTIONAL = ['ps', 'lsof', 'zsh', 'fish', 'groff', 'fzf', 'jq', 'openssl'];

const flag = { type: 'boolean' };
const { values: flags, positionals: words } = parseArgs({
  allowPositionals: true,
  options: { all: flag, 'except-quick': flag, 'no-skips': flag, 'save-times': flag },
});
const files = testFiles()
  .filter((file) => words.length === 0 || words.some((word) => `test/${file}`.includes(word)))
  .filter((file) => flags.all || words.length > 0 || isQuick(file))
  .filter((file) => !flags['except-quick'] || !isQuick(file));
const settings = Object.entries(process.env).filter(([name]) => name.startsWith('FORKMUX_TEST_'));
const totals = { passed: 0, failed: 0, skipped: 0 };
const times = {};

async function runFile(file) {
  const home = mkdtempSync('/tmp/fm-home-');
  const started = Date.now();
  const { all, failed } = await execa(process.execPath, ['--import', 'tsx', `test/${file}`], {
    cwd: root,
    all: true,
    reject: false,
    stdin: 'ignore',
    timeout: 20 * 60_000,
    extendEnv: false,
    env: {
      ...networkEnv(),
      ...Object.fromEntries(settings),
      HOME: home,
      TMUX_TMPDIR: home,
      PATH: process.env.PATH,
      LANG: 'C.UTF-8',
      NO_COLOR: '1',
    },
  });
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });

  const count = (label) => Number(all.match(new RegExp(`${label}: +(\\d+)`))?.[1] ?? 0);
  const [total, passed, skipped] = ['Total', 'Passed', 'Skipped'].map(count);
  const ok = !failed && total + skipped > 0;
  totals.passed += passed;
  totals.skipped += skipped;
  totals.failed += ok ? 0 : Math.max(1, total - passed);
  const seconds = (Date.now() - started) / 1000;
  if (ok) times[file] = Math.ceil(seconds);
  const counts = `${passed}/${total}${skipped > 0 ? `, ${skipped} skipped` : ''}`;
  console.log(`${ok ? 'ok  ' : 'FAIL'} ${file} (${counts}, ${seconds.toFixed(1)} s)`);
  if (!ok) console.log(all);
  else for (const line of all.match(/^(Needs|NOT RUN:) .*/gm) ?? []) console.log(`     ${line}`);
}

if (!process.env.FORKMUX_TEST_TMUX && (await provide(['tmux'])).length > 0) process.exit(1);
if (flags.all) await provide(OPTIONAL);

const jobs = Number(process.env.FORKMUX_TEST_JOBS ?? Math.min(availableParallelism(), 4));
await Promise.all(
  Array.from({ length: jobs }, async () => {
    while (files.length > 0) await runFile(files.shift());
  }),
);
if (flags['save-times']) saveTimes(times);
const { passed, failed, skipped } = totals;
console.log(`${passed} passed, ${failed} failed, ${skipped} skipped`);
process.exitCode = failed > 0 || passed === 0 || (flags['no-skips'] && skipped > 0) ? 1 : 0;
