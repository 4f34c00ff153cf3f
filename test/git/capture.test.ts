import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { findRepository } from '../../scripts/lib/git/repository.ts';
import { captureFiles } from '../../scripts/lib/git/shadow/capture.ts';
import { leftOutOf, notesOf } from '../../scripts/lib/git/shadow/files.ts';
import { shadowPath } from '../../scripts/lib/git/shadow/shadow.ts';
import { repositoryAt } from '../support/repository.ts';
import { project } from './support.ts';

async function capture(repo) {
  const files = await captureFiles(await findRepository(repo.root));
  const shadow = (...args) => repo.git(`--git-dir=${shadowPath(files.common)}`, ...args);
  const names = shadow('ls-tree', '-r', '-z', '--name-only', files.tree)
    .split('\0')
    .filter(Boolean);
  const read = (path) => shadow('show', `${files.tree}:${path}`);
  return { ...files, names, read, leftOut: leftOutOf(files), modes: notesOf(files).modes };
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

test('sees an edit or a chmod that comes within a second of the last look', async () => {
  const repo = project({ a: 'one', b: 'b' });
  await capture(repo);
  fs.chmodSync(repo.write({ a: 'two' }).path('b'), 0o600);
  const files = await capture(repo);
  assert.equal([files.read('a'), [...files.modes]], ['two', [['b', 0o600]]]);
});

test("follows what the user's git ignores, as that changes", async () => {
  const repo = project({ 'dist/kept': 'k' }).write({
    'dist/made': 'm',
    'in/new/x.log': 'x',
    'in/y': 'y',
  });
  assert.equal((await capture(repo)).names, ['dist/kept', 'dist/made', 'in/new/x.log', 'in/y']);
  repo.write({ '.git/info/exclude': 'dist/\n*.log\n' });
  assert.equal((await capture(repo)).names, ['dist/kept', 'in/y']);
  repo.write({ 'in/new/z': 'z' }).git('add', '-f', 'dist/made');
  assert.equal((await capture(repo)).names, ['dist/kept', 'dist/made', 'in/new/z', 'in/y']);
});

test("adds nothing to the user's repository, and outlives it", async () => {
  const repo = project({ a: 'a' }).write({ secret: 's' });
  const inGit = () => fs.readdirSync(repo.path('.git'), { recursive: true });
  const before = inGit();
  const files = await capture(repo);
  assert.equal(inGit(), before);
  repo.write({ '.git': null }).git('init', '-q');
  assert.equal(['a', 'secret'].map(files.read), ['a', 's']);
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
  await capture(repo);
  repo.write({ a: null, b: null }).write({ 'a/inner': 'i' });
  fs.symlinkSync('c', repo.path('b'));
  assert.equal((await capture(repo)).names, ['a/inner', 'b', 'c/x']);
});

test('names what it leaves out: nested repositories and large files', async () => {
  const repo = project({ a: 'a' }).write({ small: 's', big: 'b'.repeat(10_000_001) });
  repositoryAt(repo.path('nested'));
  const files = await capture(repo);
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

test('a repository of dotfiles in the home folder is no project', async () => {
  const home = repositoryAt(process.env.HOME).write({ 'plain/a': 'a' });
  assert.is(await findRepository(home.path('plain')), undefined);
  assert.ok(await findRepository(project().root));
});

test.run();
