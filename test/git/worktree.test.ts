import fs from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { worktreeAt } from '../../scripts/lib/git/ledger.ts';
import { changesIn } from '../../scripts/lib/git/work/work.ts';
import { restoreWorktree } from '../../scripts/lib/git/worktree/create.ts';
import { folderAt, lines, repositoryAt } from '../support/repository.ts';
import { fork, holdings, merge, project, remove } from './support.ts';

test('has uncommitted and untracked files, and the ignored ones that .worktreeinclude names', async () => {
  const repo = project({ a: 'a', gone: 'g', '.gitignore': '.env\n*.log\nsecrets/\n' });
  repo.write({ a: 'edited', gone: null, 'new/b': 'b', '.env': 'KEY=1', 'x.log': 'x' });
  repo.write({ 'secrets/key': 'k', '.worktreeinclude': '\ufeff.env\r\n# comment\r\nsecrets/\r\n' });
  const before = repo.state();
  const job = await fork(repo);
  assert.equal(job.status(), repo.status());
  assert.equal(['a', '.env', 'secrets/key', 'x.log'].map(job.read), ['edited', 'KEY=1', 'k', null]);
  assert.is(job.git('branch', '--show-current'), 'forkmux/job');
  assert.equal(repo.state(), before);
  assert.equal((await holdings(job)).unmerged, []);
  assert.equal((await holdings(job.write({ '.env': 'KEY=2' }))).unmerged, ['.env']);
});

test('.worktreeinclude may have any line ends, and one in UTF-16 is refused by name', async () => {
  const repo = project({ '.gitignore': '.env\n*.log\nclé\n' });
  repo.write({ '.env': 'KEY=1', clé: 'k', 'x.log': 'x' });
  for (const list of ['# comment\r.env \rclé\r', '.env\r\n\r# comment\nclé']) {
    const job = await fork(repo.write({ '.worktreeinclude': list }));
    assert.equal(['.env', 'clé', 'x.log'].map(job.read), ['KEY=1', 'k', null]);
  }
  repo.write({ '.worktreeinclude': Buffer.from('\ufeff.env\r\n', 'utf16le') });
  const error = await fork(repo, 'wide').catch((error) => error);
  assert.match(error.message, /\.worktreeinclude is UTF-16.*Save it as UTF-8/);
  assert.is(repo.git('branch', '--list', 'forkmux/wide'), '');
});

test('a link with a line break in its name is hidden from git, and nothing else is', async () => {
  const repo = project({ '.gitignore': 'one*/\n' });
  const job = await fork(repo, 'job', { setup: 'ln -s "$FORKMUX_PARENT_DIR" "one\ntwo"' });
  assert.equal(job.write({ two: 'work' }).status(), ['?? two']);
});

test("needs no identity, and runs none of the user's hooks, signers or diff programs", async () => {
  const repo = project({ a: lines(), 'crlf.txt': 'x\n' });
  const trap = repo.path('.git/trap');
  fs.writeFileSync(trap, '#!/bin/sh\ntouch "$HOME/ran"; exit 1\n', { mode: 0o755 });
  for (const hook of ['post-checkout', 'reference-transaction', 'post-index-change']) {
    fs.cpSync(trap, repo.path(`.git/hooks/${hook}`));
  }
  const settings = {
    ...{ 'commit.gpgSign': 'true', 'gpg.program': trap, 'diff.external': trap },
    ...{ 'user.useConfigOnly': 'true', 'color.ui': 'always', 'core.splitIndex': 'true' },
    ...{ 'core.autocrlf': 'input', 'core.safecrlf': 'true', 'status.showUntrackedFiles': 'no' },
  };
  for (const pair of Object.entries(settings)) repo.git('config', ...pair);
  const job = await fork(repo.write({ 'crlf.txt': 'y\r\n' }));
  await merge(repo.write({ a: lines({ 1: 'mine' }) }), job.write({ a: lines({ 9: 'theirs' }) }));
  assert.is(repo.read('a'), lines({ 1: 'mine', 9: 'theirs' }));
  assert.is(repo.read('crlf.txt'), 'y\r\n');
  assert.ok((await remove(job)).removed);
  assert.not(fs.existsSync(`${process.env.HOME}/ran`));
});

test('works in a repository with no commit', async () => {
  const repo = project().write({ a: 'a' });
  const job = await fork(repo);
  assert.equal(job.status(), ['?? a']);
  await merge(repo, job.commit({ b: 'b' }));
  assert.equal(repo.status(), ['?? a', '?? b']);
  assert.is((await remove(job)).keptBranch, 'forkmux/job');
});

test('a linked node_modules is never committed or merged, and outlives the worktree', async () => {
  const repo = project({ a: 'a', '.gitignore': 'node_modules/\n' });
  repo.write({ 'node_modules/x/index.js': 'x' });
  const job = await fork(repo, 'job', { setup: 'ln -s "$FORKMUX_PARENT_DIR/node_modules" .' });
  const inner = await fork(job, 'inner');
  assert.is(job.read('node_modules/x/index.js'), 'x');
  assert.is(job.commit({ b: 'b' }).git('ls-files'), '.gitignore\na\nb');
  assert.equal((await merge(repo, job)).paths, ['b']);
  const { unmerged, ignored } = await remove(job);
  assert.equal([unmerged, ignored, inner.status()], [[], [], []]);
  assert.is(repo.read('node_modules/x/index.js'), 'x');
});

test("the parent's own link to a folder elsewhere still leads there", async () => {
  const repo = project({ '.gitignore': 'node_modules/\n' });
  const shared = folderAt(`${dirname(repo.root)}/shared`).write({ x: 'x' });
  fs.symlinkSync('../shared', repo.path('node_modules'));
  const job = await fork(repo);
  assert.equal([job.read('node_modules/x'), job.status()], ['x', []]);
  await remove(job);
  assert.is(shared.read('x'), 'x');
});

test('submodules are filled without the network, hold unmerged work, and are removable', async () => {
  const library = project({ 'lib.js': 'one' });
  const repo = project({ a: 'a' });
  repo.git('submodule', 'add', '-q', library.root, 'vendor/lib');
  repo.commit().git('-C', 'vendor/lib', 'checkout', '-q', '--detach');
  fs.rmSync(library.root, { recursive: true });
  const job = await fork(repo);
  assert.equal([job.read('vendor/lib/lib.js'), job.status()], ['one', []]);
  assert.equal((await holdings(job)).unmerged, []);

  const inner = folderAt(job.path('vendor/lib')).write({ 'lib.js': 'two' });
  assert.equal((await holdings(job)).unmerged, ['vendor/lib/']);
  inner.commit();
  assert.equal((await merge(repo, job.commit())).leftOut, ['vendor/lib/']);
  assert.equal((await holdings(job)).unmerged, ['vendor/lib/']);
  await remove(job);
  assert.is(repo.git('worktree', 'list').split('\n').length, 1);
  assert.is(repo.read('vendor/lib/lib.js'), 'one');
});

test('a sparse checkout stays sparse, and a merge deletes nothing outside it', async () => {
  const repo = project({ 'in/a': 'a', 'out/b': 'b' });
  repo.git('sparse-checkout', 'set', 'in');
  const job = await fork(repo.write({ 'stray/c': 'c' }));
  assert.is(job.read('out/b'), null);
  assert.equal((await merge(repo, job.write({ 'in/a': 'new' }))).paths, ['in/a']);
  assert.equal(['in/a', 'out/b', 'stray/c'].map(repo.read), ['new', null, 'c']);
});

test("what the set-up makes is not the fork's work, and its failure leaves nothing", async () => {
  const repo = project({ a: 'a' });
  const job = await fork(repo, 'job', { setup: 'echo "$FORKMUX_FORK_NAME" > made' });
  assert.equal([job.read('made'), (await changesIn(job.root)).files], ['job\n', 0]);

  const error = await fork(repo, 'bad', { setup: 'echo no such package; exit 3' }).catch((e) => e);
  assert.match(error.message, /status 3[^]*no such package/);
  assert.equal(fs.readdirSync(dirname(job.root)), ['job']);
  assert.is(repo.git('branch', '--format=%(refname:short)'), 'forkmux/job\nmain');
});

test('any name gets a valid branch of its own, also when forks start at once', async () => {
  const repo = project({ a: 'a' });
  repo.git('branch', 'forkmux/taken');
  const forks = await Promise.all(
    ['a..b.lock', 'taken', '試し', 'x'].map((name) => fork(repo, name)),
  );
  assert.equal(
    forks.map((each) => each.git('branch', '--show-current').replace('forkmux/', '')).sort(),
    ['a-.b-lock', 'taken-2', 'x', '試し'],
  );
});

test('counts changes since the start, committed or not', async () => {
  const repo = project({ a: lines(), old: lines({ 1: 'other' }) }).write({ mine: 'x' });
  const job = await fork(repo);
  job
    .commit({ a: lines({ 2: 'two' }) })
    .write({ old: null, new: lines({ 1: 'other' }), bin: '\0' });
  const { paths, ...totals } = await changesIn(job.root);
  assert.equal(totals, { files: 3, insertions: 1, deletions: 1 });
  assert.equal(
    paths.map(({ path, status, binary }) => [path, status, binary]),
    [
      ['a', 'modified', false],
      ['bin', 'added', true],
      ['new', 'renamed', false],
    ],
  );
});

test('work that no tree can hold still counts as unmerged', async () => {
  const job = await fork(project({ a: 'a', '.gitignore': 'out/' }));
  repositoryAt(job.path('cloned'), { x: 'x' });
  job.git('checkout', '-q', '--detach');
  job.write({ 'out/result': '1' }).git('commit', '-q', '--allow-empty', '-m', 'adrift');
  const { unmerged, ignored } = await holdings(job);
  assert.equal(
    [unmerged, ignored],
    [
      ['cloned/', 'out/result', '(commits on no branch)'],
      [{ path: 'out', named: ['out/result'], large: false }],
    ],
  );
});

test("a removed worktree can be merged and brought back, even after git's clean-up", async () => {
  const repo = project({ a: 'a', '.gitignore': '*.csv' });
  const job = (await fork(repo)).write({ b: 'only here', 'out/result.csv': 'ignored' });
  await remove(job);
  assert.equal([job.read('b'), repo.git('branch', '--list', 'forkmux/*')], [null, '']);
  repo.git('gc', '-q', '--prune=now');
  assert.equal((await merge(repo, job)).paths, ['b']);
  await restoreWorktree(worktreeAt(job.root));
  assert.equal([job.read('b'), job.status()], ['only here', ['?? b']]);
  assert.is(job.read('out/result.csv'), 'ignored');
});

test('a locked worktree is not removed', async () => {
  const repo = project({ a: 'a' });
  const job = await fork(repo);
  repo.git('worktree', 'lock', job.root);
  assert.is((await remove(job).catch((error) => error)).code, 'worktree_locked');
  assert.is(job.read('a'), 'a');
});

test.run();
