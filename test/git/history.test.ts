import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderAt, lines } from '../support/repository.ts';
import { fork, holdings, merge, ownWork, project, remove } from './support.ts';

test("after a rebase or a merge in the fork, the parent's commits are not its work", async () => {
  for (const update of [
    ['rebase', 'main'],
    ['merge', '--no-edit', 'main'],
  ]) {
    const repo = project({ a: lines(), '.gitattributes': '*.bat eol=crlf\n' });
    const job = (await fork(repo)).commit({ own: 'job' });
    repo.commit({ a: lines({ 1: 'first' }), gone: 'x', 'run.bat': 'one\r\n' });
    job.git(...update);
    repo.commit({ a: lines({ 1: 'second' }), gone: null }).write({ 'run.bat': 'two\r\n' });
    assert.equal([await ownWork(job), (await holdings(job)).unmerged], [['own'], ['own']]);
    assert.equal((await merge(repo, job)).paths, ['own']);
  }
});

test("a fork that goes back, or whose parent rewrites its commits, undoes none of the parent's", async () => {
  const repo = project({ a: 'a' }).commit({ b: 'b' });
  const [back, stays] = [await fork(repo, 'back'), await fork(repo, 'stays')];
  back.git('reset', '--hard', 'HEAD~');
  assert.equal((await merge(repo, back.write({ c: 'c' }))).paths, ['c']);
  repo.write({ b: 'amended' }).git('commit', '-qa', '--amend', '-m', 'again');
  assert.equal((await merge(repo, stays.commit({ d: 'd' }))).paths, ['d']);
  assert.is(repo.read('b'), 'amended');
});

test('uncommitted work that the fork only put aside or threw away stays in the parent', async () => {
  const ways = [
    [['stash', '-u']],
    [
      ['stash', '-u'],
      ['stash', 'drop'],
    ],
    [
      ['checkout', '.'],
      ['clean', '-fd'],
    ],
  ];
  for (const commands of ways) {
    const repo = project({ a: lines(), b: lines(), gone: 'x' });
    const mine = repo
      .write({ a: lines({ 1: 'mine' }), b: lines({ 1: 'mine' }), gone: null, draft: 'mine' })
      .files();
    const job = await fork(repo);
    for (const command of commands) job.git(...command);
    const { work } = await merge(repo, job.write({ a: lines({ 9: 'job' }) }));
    assert.equal(repo.files(), { ...mine, a: lines({ 1: 'mine', 9: 'job' }) });
    assert.equal(work.dropped.map(({ path }) => path).sort(), ['a', 'b', 'draft', 'gone']);
    assert.equal([await ownWork(job), (await holdings(job)).unmerged], [['a'], []]);
    assert.equal((await merge(repo, job, { paths: ['draft'] })).paths, ['draft']);
  }
});

test('a stash that comes back is no news, and deleting or rewriting inherited work is work', async () => {
  const repo = project({ a: lines() }).write({
    a: lines({ 1: 'mine' }),
    draft: 'mine',
    old: 'old',
  });
  const job = await fork(repo);
  job.git('stash', '-u');
  await merge(repo, job.write({ b: 'job' }));
  job.git('stash', 'pop');
  assert.equal((await merge(repo.write({ draft: null }), job)).paths, []);
  assert.equal((await merge(repo, job.write({ old: null, a: lines({ 1: 'job' }) }))).paths, [
    'a',
    'old',
  ]);
});

test('work that git merged, squashed or picked is merged, though the parent has gone on', async () => {
  for (const how of [
    ['merge', 'forkmux/job'],
    ['merge', '--squash', 'forkmux/job'],
    ['cherry-pick', 'main..forkmux/job'],
  ]) {
    const repo = project({ a: lines() });
    const job = (await fork(repo))
      .commit({ a: lines({ 2: 'one' }) })
      .commit({ a: lines({ 2: 'two' }), b: 'b' });
    repo.commit({ other: 'x' }).git(...how);
    repo.commit().commit({ a: lines({ 2: 'reworded' }), b: null });
    assert.equal((await holdings(job)).unmerged, []);
    assert.equal((await merge(repo, job.write({ c: 'c' }))).paths, ['c']);
  }
});

test('a worktree that was moved or deleted behind our back, and a branch that went on, still merge', async () => {
  const repo = project({ a: 'a' });
  const [moved, deleted, removed] = [
    await fork(repo, 'moved'),
    await fork(repo, 'deleted'),
    await fork(repo, 'removed'),
  ];
  repo.git('worktree', 'move', moved.root, `${repo.root}-moved`);
  folderAt(`${repo.root}-moved`).write({ m: 'moved' });
  assert.equal((await merge(repo, moved)).paths, ['m']);

  repo.git('worktree', 'remove', deleted.commit({ d: 'deleted' }).root);
  assert.equal(
    [(await holdings(deleted)).unmerged, (await merge(repo, deleted)).paths],
    [['d'], ['d']],
  );

  await remove(removed.commit({ r: 'one' }).write({ loose: 'uncommitted' }));
  repo.git('worktree', 'add', '-q', `${repo.root}-other`, 'forkmux/removed');
  folderAt(`${repo.root}-other`).commit({ r: 'two' });
  await merge(repo, removed);
  assert.equal(['r', 'loose'].map(repo.read), ['two', 'uncommitted']);
  assert.ok(fs.existsSync(`${repo.root}-moved/m`));
});

test('a part is merged, a rename whole, and the rest can follow', async () => {
  const repo = project({ 'src/a': lines(), old: lines({ 1: 'other' }), b: 'b' });
  const job = (await fork(repo)).write({
    'src/a': lines({ 2: 'job' }),
    old: null,
    new: lines({ 1: 'other' }),
    b: 'job',
  });
  await merge(repo, job, { paths: ['src', 'new'] });
  assert.equal(
    [repo.read('old'), repo.read('b'), (await holdings(job)).unmerged],
    [null, 'b', ['b']],
  );
  assert.equal((await merge(repo.write({ 'src/a': lines({ 2: 'reworded' }) }), job)).paths, ['b']);
});

test.run();
