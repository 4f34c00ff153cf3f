import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { notRun } from '../support/faults.ts';
import { folderAt, lines } from '../support/repository.ts';
import { apply, fork, holdings, merge, planOf, project, undo } from './support.ts';

test('merges over uncommitted work and leaves the index alone', async () => {
  const repo = project({ a: lines(), moved: lines({ 5: 'm' }), gone: 'g', run: 'r' });
  const job = await fork(repo.write({ draft: lines() }));
  repo.write({ a: lines({ 1: 'mine' }), moved: lines({ 1: 'mine', 5: 'm' }) }).git('add', 'a');
  fs.chmodSync(job.path('run'), 0o755);
  fs.symlinkSync('a', job.path('link'));
  job.write({ a: lines({ 9: 'job' }), draft: lines({ 3: 'job' }), gone: null, bin: '\0\x01' });
  job.git('mv', 'moved', 'there');
  const before = repo.state();
  await merge(repo, job);
  assert.equal(['a', 'draft', 'there', 'moved', 'gone', 'bin'].map(repo.read), [
    ...[lines({ 1: 'mine', 9: 'job' }), lines({ 3: 'job' }), lines({ 1: 'mine', 5: 'm' })],
    ...[null, null, '\0\x01'],
  ]);
  assert.ok(fs.statSync(repo.path('run')).mode & 0o100);
  assert.is(fs.readlinkSync(repo.path('link')), 'a');
  assert.equal(repo.state(), before);
});

test('a second merge brings only what is new', async () => {
  const repo = project({ a: lines() });
  const job = await fork(repo);
  await merge(repo, job.write({ a: lines({ 2: 'first' }), b: 'b' }));
  repo.write({ a: lines({ 2: 'reworded' }), b: null });
  assert.equal((await merge(repo, job.write({ a: lines({ 2: 'first', 8: 'second' }) }))).paths, [
    'a',
  ]);
  assert.is(repo.read('a'), lines({ 2: 'reworded', 8: 'second' }));
});

test('a conflict is named, and markers say which side is which', async () => {
  const repo = project({ a: lines() });
  const job = (await fork(repo)).write({ a: lines({ 2: 'job' }), b: 'b' });
  assert.equal((await merge(repo.write({ a: lines({ 2: 'mine' }) }), job)).conflicts, ['a']);
  const merged = await merge(repo, job, { conflicts: true });
  assert.match(repo.read('a'), /<<<<<<< .*yours.*\nmine\n=======\njob\n>>>>>>> .*incoming/);
  await undo(repo, merged);
  assert.equal(['a', 'b'].map(repo.read), [lines({ 2: 'mine' }), null]);
});

test('where markers cannot go, the incoming file is put beside ours', async () => {
  const repo = project({ logo: '\0base', other: 'x' });
  const job = (await fork(repo)).write({ logo: '\0job', docs: 'a file' });
  repo.write({ logo: '\0mine', 'docs/a': 'in a folder' });
  const merged = await merge(repo, job, { conflicts: true });
  assert.equal(merged.conflicts, ['docs', 'logo']);
  assert.equal(['logo', 'logo~incoming', 'docs/a', 'docs~incoming'].map(repo.read), [
    ...['\0mine', '\0job', 'in a folder', 'a file'],
  ]);
  await undo(repo, merged);
  assert.equal(repo.status(), [' M logo', '?? docs/a']);
});

test('undo keeps later edits, and the fork counts as unmerged again', async () => {
  const repo = project({ a: lines() });
  const job = (await fork(repo)).write({ a: lines({ 2: 'job' }) });
  const merged = await merge(repo, job);
  assert.equal((await holdings(job)).unmerged, []);
  await undo(repo.write({ a: lines({ 2: 'job', 9: 'later' }) }), merged);
  assert.is(repo.read('a'), lines({ 9: 'later' }));
  assert.equal((await holdings(job)).unmerged, ['a']);
  await merge(repo, job);
  assert.is(repo.read('a'), lines({ 2: 'job', 9: 'later' }));
});

test('a fork from a snapshot of a merge that was undone since brings that merge back', async () => {
  const repo = project({ a: 'a' });
  const merged = await merge(repo, (await fork(repo)).write({ b: 'job' }));
  const from = { root: repo.root, ...merged.result, created_at: new Date().toISOString() };
  await undo(repo, merged);
  assert.equal((await merge(repo, await fork(repo, 'again', { from }))).paths, ['b']);
});

test('ignored files are never written over, nor deleted for being ignored', async () => {
  const repo = project({ '.gitignore': '.env\nbuild\ncache\n' }).write({ notes: 'keep' });
  const job = await fork(repo);
  repo.write({ '.env': 'mine', 'build/out': 'mine', cache: 'mine' });
  job.write({ '.gitignore': 'notes\n', '.env': 'job', build: 'job', 'cache/x': 'job' });
  const { conflicts, obstacles, paths } = await merge(repo, job, { conflicts: true });
  assert.equal([conflicts, obstacles], [[], ['.env', 'build', 'cache']]);
  assert.equal(paths, ['.gitignore']);
  assert.equal(['.env', 'build/out', 'notes'].map(repo.read), ['mine', 'mine', 'keep']);
  assert.equal((await holdings(job)).unmerged, ['.env', 'build', 'cache/x']);
});

test('a file that is saved between plan and write stops the merge', async () => {
  const repo = project({ a: 'a', b: 'b' });
  const job = (await fork(repo)).write({ a: 'job', b: 'job' });
  const plan = await planOf(repo, job);
  repo.write({ b: 'typed' });
  assert.is((await apply(plan).catch((error) => error)).code, 'files_changed');
  assert.equal(['a', 'b'].map(repo.read), ['a', 'typed']);
  assert.equal((await holdings(job)).unmerged, ['a', 'b']);
});

test('work travels between siblings, up from a grandchild and down from the parent', async () => {
  const repo = project({ a: lines() });
  const [one, two] = [await fork(repo, 'one'), await fork(repo, 'two')];
  const inner = await fork(one.write({ a: lines({ 1: 'one' }) }), 'inner');
  await merge(two, inner.write({ b: 'inner' }));
  await merge(repo, two.write({ a: lines({ 1: 'one, reworded' }) }));
  assert.equal(['a', 'b'].map(repo.read), [lines({ 1: 'one, reworded' }), 'inner']);
  assert.equal((await merge(repo, one)).paths, []);
  assert.equal((await merge(one, repo)).paths, ['a', 'b']);
  assert.equal((await holdings(inner)).unmerged, []);
});

test('merges from a worktree that the user made', async () => {
  const repo = project({ a: lines() });
  repo.git('worktree', 'add', '-q', '-b', 'own', `${repo.root}-own`);
  await merge(
    repo.commit({ a: lines({ 1: 'mine' }) }),
    folderAt(`${repo.root}-own`).write({ a: lines({ 9: 'own' }) }),
  );
  assert.is(repo.read('a'), lines({ 1: 'mine', 9: 'own' }));
});

test('the bytes on disk go to a fork, come back and are undone, past filters and line-end settings', async () => {
  const repo = project({ '.gitattributes': '*.nb filter=strip\n' });
  repo.git('config', 'filter.strip.clean', 'grep -v output');
  repo.git('config', 'core.autocrlf', 'input');
  const [book, crlf] = [
    (more) => lines({ 5: 'output', ...more }),
    (more) => lines(more).replaceAll('\n', '\r\n'),
  ];
  repo.commit({ 'a.nb': book(), win: crlf() });
  const job = await fork(repo);
  assert.equal([job.files(), job.status()], [repo.files(), []]);

  const before = repo
    .write({ 'a.nb': book({ 1: 'output mine' }), win: crlf({ 1: 'mine' }) })
    .files();
  const merged = await merge(
    repo,
    job.write({ 'a.nb': book({ 9: 'output job' }), win: crlf({ 9: 'job' }) }),
  );
  assert.equal(['a.nb', 'win'].map(repo.read), [
    book({ 1: 'output mine', 9: 'output job' }),
    crlf({ 1: 'mine', 9: 'job' }),
  ]);
  await undo(repo, merged);
  assert.equal(repo.files(), before);
});

test("the repository's merge drivers apply", async () => {
  const repo = project({ '.gitattributes': 'NEWS merge=union\n', NEWS: 'old\n' });
  const job = (await fork(repo)).write({ NEWS: 'old\njob\n' });
  await merge(repo.write({ NEWS: 'old\nmine\n' }), job);
  assert.is(repo.read('NEWS'), 'old\nmine\njob\n');
});

test('a private file stays private, however the fork rewrote it, and a new one keeps its mode', async () => {
  const repo = project({ key: 'one', 'vault/old': 'x', run: 'r' });
  const modes = (folder, ...paths) =>
    paths.map((path) => fs.statSync(folder.path(path)).mode & 0o777);
  for (const [path, mode] of [
    ['key', 0o600],
    ['vault', 0o700],
    ['vault/old', 0o640],
  ])
    fs.chmodSync(repo.path(path), mode);
  const job = await fork(repo);
  assert.equal(modes(job, 'key', 'vault', 'vault/old'), [0o600, 0o700, 0o640]);
  job.write({ key: null, vault: null }).write({ key: 'two', token: 't' });
  fs.chmodSync(job.path('token'), 0o400);
  fs.chmodSync(job.path('run'), 0o600);
  const merged = await merge(repo, job);
  assert.equal(
    [repo.read('key'), modes(repo, 'key', 'token', 'run')],
    ['two', [0o600, 0o400, 0o600]],
  );
  await undo(repo, merged);
  assert.equal(modes(repo, 'key', 'vault', 'vault/old', 'run'), [0o600, 0o700, 0o640, 0o644]);
});

test('a forced undo touches only what the merge wrote, though that replaced .gitignore', async () => {
  const repo = project({ '.gitignore': '.env\ndata/\n', a: 'a', b: 'b' }).write({
    '.env': 'e',
    'data/x': 'x',
  });
  const merged = await merge(repo, (await fork(repo)).write({ '.gitignore': 'dist\n', a: 'job' }));
  await undo(repo.write({ a: 'edited', b: 'later', c: 'new' }), merged, true);
  assert.equal(repo.files(), {
    '.env': 'e',
    '.gitignore': '.env\ndata/\n',
    a: 'a',
    b: 'later',
    c: 'new',
    'data/x': 'x',
  });
});

test('a file and a folder change places, and nothing is written through a link', async () => {
  const repo = project({ a: 'file', 'b/x': 'x', 'elsewhere/x': 'safe' });
  fs.symlinkSync('elsewhere', repo.path('c'));
  const job = await fork(repo.commit());
  const before = repo.files();
  fs.unlinkSync(job.path('c'));
  const merged = await merge(
    repo,
    job.write({ a: null, b: null }).write({ 'a/in': 'i', b: 'file', 'c/x': 'own' }),
  );
  assert.equal(repo.files(), job.files());
  await undo(repo, merged);
  assert.equal([repo.files(), repo.status()], [before, []]);
});

test('a large file is merged and undone like any other', async () => {
  const [old, next] = ['o', 'n'].map((letter) => letter.repeat(11_000_000));
  const repo = project({ a: 'a' }).write({ db: old });
  const merged = await merge(repo, (await fork(repo)).write({ db: next }));
  assert.ok(repo.read('db') === next);
  await undo(repo, merged);
  assert.ok(repo.read('db') === old);
});

test('a rename that changes only the case is merged and undone', async () => {
  const repo = project({ 'readme.md': lines(), 'src/a': 'a' });
  if (!fs.existsSync(repo.path('README.md')))
    notRun('this disk tells case apart, so only that half is tested');
  const job = await fork(repo);
  for (const [from, to] of [
    ['readme.md', 'README.md'],
    ['src', 'Src'],
  ])
    fs.renameSync(job.path(from), job.path(to));
  const merged = await merge(repo.write({ 'readme.md': lines({ 1: 'mine' }) }), job);
  assert.equal(repo.files(), { 'README.md': lines({ 1: 'mine' }), 'Src/a': 'a' });
  await undo(repo, merged);
  assert.equal(Object.keys(repo.files()), ['readme.md', 'src/a']);
});

test.run();
