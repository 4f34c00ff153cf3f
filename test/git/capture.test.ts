import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { captureFiles } from '../../scripts/lib/git/capture.ts';
import { findRepository } from '../../scripts/lib/git/repository.ts';
import { repositoryAt } from '../support/repository.ts';
import { project } from './support.ts';

async function capture(repo, options) {
  const result = await captureFiles(await findRepository(repo.root), options);
  const names = repo
    .git('ls-tree', '-r', '-z', '--name-only', result.tree)
    .split('\0')
    .filter(Boolean);
  return { ...result, names, read: (path) => repo.git('show', `${result.tree}:${path}`) };
}

test('takes the files as they are and changes nothing that the user sees in git', async () => {
  const repo = project({ a: 'a', b: 'b', gone: 'x', '.gitignore': '*.log' });
  repo.write({ a: 'stashed' }).git('stash');
  repo.write({ a: 'staged' }).git('add', 'a');
  repo.write({ a: 'on disk', gone: null, 'new/ü ":*\n': 'new', '-rf': 'dash', 'x.log': 'no' });
  const before = repo.state();
  const files = await capture(repo);
  assert.equal(files.names, ['-rf', '.gitignore', 'a', 'b', 'new/ü ":*\n']);
  assert.is(files.read('a'), 'on disk');
  assert.equal(repo.state(), before);
});

test('works while git is busy, and in the middle of a conflicted merge', async () => {
  const repo = project({ a: 'base' });
  repo.git('checkout', '-qb', 'side');
  repo.commit({ a: 'side' }).git('checkout', '-q', 'main');
  repo.commit({ a: 'main' });
  assert.throws(() => repo.git('merge', 'side'));
  repo.write({ '.git/index.lock': '' });
  assert.match((await capture(repo)).read('a'), '<<<<<<<');
});

test('sees an edit of the same size in the same second as the index', async () => {
  const repo = project({ a: 'one' });
  repo.git('config', 'core.trustCtime', 'false');
  fs.utimesSync(repo.path('a'), 1e9, 1e9);
  repo.git('update-index', '--refresh');
  repo.write({ a: 'two' });
  for (const path of ['a', '.git/index']) fs.utimesSync(repo.path(path), 1e9, 1e9);
  assert.is((await capture(repo)).read('a'), 'two');
});

test('sees edits that assume-unchanged and skip-worktree hide from git', async () => {
  const repo = project({ a: 'a', b: 'b' });
  repo.git('update-index', '--assume-unchanged', 'a');
  repo.git('update-index', '--skip-worktree', 'b');
  const files = await capture(repo.write({ a: 'local a', b: 'local b' }));
  assert.equal([files.read('a'), files.read('b')], ['local a', 'local b']);
});

test('follows a file that became a folder, and a folder that became a link', async () => {
  const repo = project({ a: 'file', 'b/x': 'x', 'c/x': 'y' });
  repo.write({ a: null, b: null }).write({ 'a/inner': 'i' });
  fs.symlinkSync('c', repo.path('b'));
  assert.equal((await capture(repo)).names, ['a/inner', 'b', 'c/x']);
});

test('names what it leaves out: nested repositories and the largest new files', async () => {
  const repo = project({ a: 'a' }).write({ small: 's', big: 'b'.repeat(5000) });
  repositoryAt(repo.path('nested'));
  const files = await capture(repo, { newBytes: 1000 });
  assert.equal(files.names, ['a', 'small']);
  assert.equal(files.leftOut.sort(), ['big', 'nested/']);
});

test('keeps every name whole in a listing of many chunks', async () => {
  const names = Array.from({ length: 900 }, (_, at) => `${'語'.repeat(70)}${at}`);
  const files = await capture(
    project().write(Object.fromEntries(names.map((name) => [name, 'x']))),
  );
  assert.equal([files.names.length, files.leftOut], [900, []]);
});

test('finds a repository whose path holds line breaks, with or without a commit', async () => {
  for (const files of [undefined, { a: 'a' }]) {
    const repo = repositoryAt(project().path('one\n\ntwo\n'), files).write({ 'in\nner/b': 'b' });
    assert.equal(await findRepository(repo.path('in\nner')), {
      root: repo.root,
      common: repo.path('.git'),
      gitDir: repo.path('.git'),
      subfolder: 'in\nner/',
      head: files && repo.git('rev-parse', 'HEAD'),
    });
  }
});

test('finds no repository outside git', async () => {
  assert.is(await findRepository(process.env.HOME), undefined);
  assert.is(await findRepository('/no/such/folder'), undefined);
});

test.run();
