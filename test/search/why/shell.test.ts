import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { shellWork } from '../../../scripts/lib/search/why/shell.ts';

const added = (script) =>
  shellWork(script, '/app').patches.map(({ path, hunks }) => [
    path,
    ...hunks.flat().flatMap((line) => (/^\+./.test(line) ? line.slice(1) : [])),
  ]);

test('what a script writes, and where, is read from its text', () => {
  const cases = {
    "cd src && cat > a.ts <<'EOF'\nif (a > b) echo 'x';\nEOF\nnpm test": [
      ['/app/src/a.ts', "if (a > b) echo 'x';"],
    ],
    'cat <<-END | tee -a "my notes.md" >/dev/null\n\tone\n\tEND': [['/app/my notes.md', '\tone']],
    'f=lib/b.py; echo "say \\"hi\\"" >> $f 2>&1': [['/app/lib/b.py', 'say "hi"']],
    "printf '%s\\n' one two > /tmp/c": [['/tmp/c', 'one', 'two']],
    "sed -i '' -e 's|old/a|new/a|g' a.go b.go": [
      ['/app/a.go', 'new/a'],
      ['/app/b.go', 'new/a'],
    ],
    "sed -i '3a\\inserted' a.go": [['/app/a.go', 'inserted']],
    "git grep -l old | xargs perl -pi -e 's/old/new/'": [['', 'new']],
    "git apply <<'P'\n--- a/x.c\n+++ b/x.c\n@@ -1 +1 @@\n-old\n+new\nP": [['/app/x.c', 'new']],
    'bash -lc "echo inner > a.ts"': [['/app/a.ts', 'inner']],
    'git -C . mv a.ts b.ts': [['/app/a.ts'], ['/app/b.ts']],
  };
  for (const [script, expected] of Object.entries(cases))
    assert.equal(added(script), expected, script);
});

test('a script tells where it may have changed files, and whether by bringing them in', () => {
  const cases = {
    'cd src && git status | head; ls > /dev/null': [],
    'npm ci && cd web && make && npm test': ['/app', '/app/web'],
    'git checkout -b fix && make': ['/app'],
    'git checkout -b fix origin/main && make': ['/app copies'],
    'make; sh -c "git stash pop"': ['/app copies'],
    'git show main:a.ts > a.ts': ['/app copies'],
  };
  for (const [script, expected] of Object.entries(cases)) {
    const { runs } = shellWork(script, '/app');
    const told = runs.map(({ folder, copies }) => folder + (copies ? ' copies' : ''));
    assert.equal(told, expected, script);
  }
});

test('reading, searching and talking about a line write nothing', () => {
  for (const script of [
    "grep -n 'a > b' src/a.ts",
    "sed -n 's/a/b/p' a.ts",
    'npm test > /dev/null 2> errors.log # echo a > b',
    'python3 -c "print(open(\'a.py\').read())"',
    'gh pr comment 1 --body "$(cat <<\'EOF\'\necho a > b.ts\nEOF\n)"',
    'echo "git commit" | wc',
  ]) {
    const { patches, commits } = shellWork(script, '/app');
    assert.equal([patches, commits], [[], []], script);
  }
  const { commits } = shellWork(
    'git add . && git commit -m "$(cat <<\'EOF\'\nFix "it"\nEOF\n)"',
    '/',
  );
  assert.match(commits[0], 'Fix "it"');
});

test('no script makes it fail', () => {
  const word = fc.constantFrom(
    ...[
      'cat',
      'sed',
      '-i',
      'tee',
      'git',
      'apply',
      'echo',
      'printf',
      'python',
      'cd',
      'find',
      '-exec',
      's/a/',
    ],
    ...['<<A', '\nA\n', '\0', '0', ...'\'"\\|>;&\n($='],
  );
  const script = fc.array(fc.tuple(word, fc.constantFrom(' ', '')), { maxLength: 14 });
  const property = fc.property(script, (words) =>
    shellWork(words.flat().join(''), '/').patches.every(({ path }) => /^(\/|$)/.test(path)),
  );
  fc.assert(property, { seed: 5, numRuns: 3000 });
});

test.run();
