import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { headlineOf } from '../../scripts/lib/conversation/headline.ts';
import { repositoryAt } from '../support/repository.ts';
import { inSandbox } from '../support/sandbox.ts';
import { found, logIn, rolloutIn, said } from './support.ts';
import { edited, use, worked, wrote } from './why/support.ts';

const ids = (list) => list.map(({ id }) => id).sort();

test('a title is the first line that says something', () => {
  const cases = [
    ['Add a cache', 'Implement the following plan:\n\n# Plan: Add a cache\n\nSteps'],
    ['Is the lock safe?', '/review', '!git status', 'ok, go ahead', 'Is the lock safe?'],
    ['the token refresh', '/review the token refresh'],
    ['/etc/hosts is wrong', '/etc/hosts is wrong'],
    [
      'Add this logo',
      '# Files mentioned by the user:\r\n## a.png: /a.png\r\n## My request for Codex:\r\nAdd this logo',
    ],
    ['why is it slow', '[attachment]\nhttps://example.com/a\nwhy is it slow'],
    ['look at a.md b.md', 'look at\n- a.md\n- b.md'],
    ['修复连接池', '修复连接池'],
    [undefined, '/review 123', 'thanks'],
  ];
  for (const [title, ...prompts] of cases)
    assert.is(headlineOf(prompts.map((prompt, at) => ({ number: at + 1, prompt })))?.text, title);
});

test(
  'all worktrees of a repository are one project, even once they are gone',
  inSandbox(async (box) => {
    repositoryAt(box.home);
    const repo = repositoryAt(box.project, { 'src/a.ts': '' });
    repo.git('remote', 'add', 'origin', 'git@example.com:team/shop.git');
    const tree = join(box.home, 'trees/1');
    repo.git('worktree', 'add', '-q', tree);
    const main = said(box, 'Rotate the keys').id;
    const log = logIn(box, { cwd: tree });
    log.user('/review', { gitBranch: 'feat/keys' });
    use(log, ...wrote(join(tree, 'src/b.ts'), 'b'));
    use(log, ...wrote(join(box.base, 'scratch.txt'), 'c'));
    log.reply('## Summary\nRotate the keys');
    const linked = log.save().id;
    const git = { repository_url: 'https://user:secret@example.com/team/shop' };
    const rollout = rolloutIn(box, { cwd: '/gone/before/it/was/seen', meta: { git } });
    rollout.turn('Rotate the keys');
    const all = [main, linked, rollout.save().id].sort();
    const stranger = said(box, 'Rotate the keys', { cwd: join(box.home, 'plain') }).id;

    const listed = await box.json(['list', '-p', '.'], { cwd: tree });
    assert.equal(ids(listed), all);
    const { project, branch, files, title } = listed.find(({ id }) => id === linked);
    assert.equal(
      [project, branch, files, title],
      [repo.root, 'feat/keys', ['src/b.ts'], 'Rotate the keys'],
    );
    assert.match(
      (await box.run(['detect', 'keys', '--keyword'])).stdout,
      /project · feat\/keys .*\n +changed src\/b.ts/,
    );
    assert.equal(ids(await box.json(['sessions'], { cwd: tree })), all);

    repo.git('worktree', 'remove', tree);
    log.turn('and more');
    log.save();
    assert.equal((await found(box, 'rotate keys', '-p', 'project')).sort(), all);
    assert.equal(ids(await box.json(['sessions'])), all);
    assert.equal(ids(await box.json(['list', '-p', '~/plain'])), [stranger]);
    const scoreOf = async (...flags) =>
      (await box.json(['detect', 'rotate keys', '--keyword', ...flags])).find(
        ({ id }) => id === linked,
      ).score;
    assert.ok((await scoreOf()) > (await scoreOf('--all')));
  }),
);

test(
  '--file narrows to those that changed a file, with or without a query',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { 'src/a.ts': '', 'a.ts': '' });
    const other = repositoryAt(join(box.home, 'other'), { 'src/a.ts': 'b' });
    const changing = (path, prompt) => worked(box, [edited(path, 'a', 'b')], { prompt }).id;
    const here = changing(repo.path('src/a.ts'), 'Tune the cache');
    const moved = changing('/old/name/src/a.ts', 'Rename things');
    const elsewhere = changing(other.path('src/a.ts'), 'Tune the cache');
    changing(repo.path('b.ts'), 'Tune the cache');
    worked(box, [['Read', { file_path: repo.path('src/a.ts') }]], { prompt: 'Tune the cache' });

    assert.equal(await found(box, 'cache', '--file', 'src/a.ts'), [here]);
    const bare = async (path, cwd) =>
      ids(await box.json(['detect', '--keyword', '--file', path], { cwd }));
    assert.equal(await bare('a.ts', repo.path('src')), [here, moved].sort());
    assert.equal(await bare('src/', repo.root), [here, moved].sort());
    assert.equal(await bare('src/a.ts', box.home), [here, moved, elsewhere].sort());
    assert.equal(await bare('none.ts', repo.root), []);
  }),
);

test.run();
