import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { reportOf } from '../../scripts/lib/explore/report.ts';

const standing = (name) => ({
  name,
  provider: 'claude',
  cwd: `/worktrees/${name}`,
  state: 'idle',
  finished: true,
  approach: 'a long approach '.repeat(50),
  check: {
    command: 'x'.repeat(900),
    state: 'failed',
    passed: false,
    seconds: 75,
    output: 'e'.repeat(2000),
  },
  changes: { files: 120, insertions: 12_000, deletions: 3400 },
  tokens: { input: 2_400_000, output: 51_000 },
  seconds: 754,
  cost: null,
  summary: 'A long summary. '.repeat(1000),
});

test("the model's table names every fork, in half of what a hook may pass on", () => {
  for (const length of [1, 3, 16]) {
    const forks = Array.from({ length }, (_, at) => standing(`explore-${at + 1}`));
    const letter = reportOf(forks);
    assert.ok(letter.length < 5000, `${letter.length} characters`);
    assert.is(letter.match(/^explore-\d+.*: A long summary/gm).length, length);
    assert.match(letter, 'done | failed 1m 15s | 120 | +12000 -3400 | 2.5M | 12m 34s');
  }
});

test.run();
