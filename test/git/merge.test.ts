import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { applyMerge, applyUndo, planMerge, planUndo } from '../../scripts/lib/git/merge.ts';
import { findRepository } from '../../scripts/lib/git/repository.ts';
import { sideAt } from '../../scripts/lib/git/versions.ts';
import { folderAt, lines } from '../support/repository.ts';
import { fork, holdings, merge, project } from './support.ts';

async function undo(repo, { versions }) {
  const plan = await planUndo(await findRepository(repo.root), [versions]);
  if (plan.conflicts.length === 0) await applyUndo(plan, versions);
  return plan;
}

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
  const from = { root: repo.root, tree: merged.result, created_at: new Date().toISOString() };
  await undo(repo, merged);
  assert.equal((await merge(repo, await fork(repo, 'again', { from }))).paths, ['b']);
});

test('ignored files are never written over, nor deleted for being ignored', async () => {
  const repo = project({ '.gitignore': '.env\nbuild\ncache\n' }).write({ notes: 'keep' });
  const job = await fork(repo);
  repo.write({ '.env': 'mine', 'build/out': 'mine', cache: 'mine' });
  job.write({ '.gitignore': 'notes\n', '.env': 'job', build: 'job', 'cache/x': 'job' });
  const { conflicts, obstacles, paths } = await merge(repo, job, { conflicts: true });
  assert.equal([conflicts, obstacles], [['.env'], ['build', 'cache']]);
  assert.not(paths.includes('notes'));
});

test('a file that is saved between plan and write stops the merge', async () => {
  const repo = project({ a: 'a', b: 'b' });
  const job = (await fork(repo)).write({ a: 'job', b: 'job' });
  const plan = await planMerge(await findRepository(repo.root), await sideAt(job.root));
  const error = await applyMerge(plan, async () => void repo.write({ b: 'typed' })).catch((e) => e);
  assert.is(error.code, 'git_failed');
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

test.run();
