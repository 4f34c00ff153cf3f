import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { atEachStep, keepHome } from '../support/faults.ts';
import { refusalOf } from '../support/forks.ts';
import { until } from '../support/poll.ts';
import { folderAt, lines, repositoryAt } from '../support/repository.ts';
import { inSandbox } from '../support/sandbox.ts';
import { standIn } from '../support/stand-in.ts';
import { lettersTo, talk } from '../support/talk.ts';

/** A parent with uncommitted work, and a fork of it that can have turns. */
async function scene(box, ...args) {
  const repo = repositoryAt(box.project, { a: lines(), b: lines() });
  repo.git('config', 'user.name', 'Sam');
  repo.git('config', 'user.email', 'sam@example.invalid');
  repo.write({ a: lines({ 1: 'mine' }), draft: 'mine' });
  standIn(box);
  const parent = talk(box);
  await parent.turn('hello', undefined, { quick: true });
  const node = await box.json(['that', 'job', '--worktree', ...args, ...parent.from]);
  return { repo, parent, job: folderAt(node.cwd), fork: talk(box, node) };
}

const logOf = (folder, range) =>
  folder
    .git('log', '--reverse', '--format=%an: %s', '--name-only', range)
    .split('\n')
    .filter(Boolean);
const stateOf = async (box) =>
  (await box.json(['off', 'job']).then(() => box.json(['gc', '--dry-run'])))[0].state;

test(
  "land commits the fork's own work and no more, keeps the parent's, and can be run again",
  inSandbox(async (box) => {
    const { repo, parent, job, fork } = await scene(box);
    await fork.turn(
      'add a cache\nwith an LRU',
      () => job.commit({ a: lines({ 1: 'mine', 9: 'job' }) }).write({ cache: 'lru' }),
      { reply: 'LRU won.' },
    );
    repo.write({ other: 'x' }).git('add', 'other');
    repo.git('commit', '-qm', 'other');
    repo.write({ a: lines({ 1: 'mine', 5: 'staged' }) }).git('add', 'a');
    const [before, start, theirs] = [repo.state(), repo.git('rev-parse', 'HEAD'), job.state()];
    assert.equal((await box.json(['land', 'job', '--dry-run'])).subjects, ['work', 'add a cache']);
    assert.equal(repo.state(), before);

    const { branch, commits } = await box.json(['land', 'job']);
    assert.equal([branch, commits.at(-1)], ['main', repo.git('rev-parse', 'HEAD')]);
    assert.equal(logOf(repo, `${start}..`), ['test: work', 'a', 'Sam: add a cache', 'cache']);
    assert.is(`${repo.git('show', 'HEAD:a')}\n`, lines({ 9: 'job' }));
    assert.equal(
      [repo.status(), repo.read('a')],
      [['M  a', '?? draft'], lines({ 1: 'mine', 5: 'staged', 9: 'job' })],
    );
    assert.equal([job.state().head, job.state().index], [theirs.head, theirs.index]);
    assert.match(lettersTo(box, parent.id).join(), /LRU won[^]*2 commits on the branch main/);
    assert.is(await refusalOf(box, ['land', 'job']), 'nothing_to_land');
    assert.is(await refusalOf(box, ['merge', '--undo', ...parent.from]), 'not_undoable');

    job.commit({ cache: 'lru 2' }).write({ draft: 'mine, improved' });
    const again = await box.json(['land', 'job', '-m', 'Improve the draft']);
    assert.equal(logOf(repo, `${commits.at(-1)}..`), [
      'test: work',
      'cache',
      'Sam: Improve the draft',
      'draft',
    ]);
    assert.match(again.notes.join(), 'committed too, in draft');
    assert.equal([repo.status(), await stateOf(box)], [['M  a'], 'merged']);
    await box.json(['gc']);
    assert.is(repo.git('branch'), '* main');
  }),
);

test(
  'a fork is not shown as behind the commit that landed it, but is behind the next',
  inSandbox(async (box) => {
    const { repo, parent, job, fork } = await scene(box);
    const tree = async () => (await box.run(['tree', ...parent.from])).stdout;
    await fork.turn('add a cache', () => job.write({ cache: 'lru' }));
    await box.json(['land', 'job']);
    await until(async () => /merged {2}add a cache/.test(await tree()), tree);
    repo.write({ later: 'x' }).git('add', 'later');
    repo.git('commit', '-qm', 'later');
    await until(async () => /merged {2}2 commits behind/.test(await tree()), tree);
  }),
);

test(
  'a landing that git reset has taken back is unmerged again, but not one that was amended',
  inSandbox(async (box) => {
    const { repo, parent, job } = await scene(box);
    job.write({ first: '1' });
    await box.json(['land', 'job']);
    repo.git('commit', '-q', '--amend', '-m', 'reworded');
    repo.write({ first: 'edited since' }).git('commit', '-qm', 'later', 'first');
    job.write({ second: '2' });
    await box.json(['land', 'job']);
    const other = await box.json([
      'that',
      'other',
      '--worktree',
      '--base',
      'HEAD~',
      ...parent.from,
    ]);
    folderAt(other.cwd).write({ third: '3' });
    await box.json(['land', 'other']);
    repo.git('reset', '-q', '--keep', 'HEAD~2');
    await box.json(['off', 'other']);
    assert.is(await stateOf(box), 'unmerged');
    assert.equal(
      (await box.json(['gc'])).map(({ unmerged }) => unmerged),
      [['second'], ['third']],
    );
    await box.json(['land', 'job', '-m', 'again']);
    assert.equal(
      [logOf(repo, 'HEAD~..'), repo.read('first')],
      [['Sam: again', 'second'], 'edited since'],
    );
  }),
);

test(
  "land passes the user's hooks and filters and is signed, and --branch leaves the parent alone",
  inSandbox(async (box) => {
    const { repo, job, fork } = await scene(box);
    const key = `${box.home}/key`;
    await box.exec('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key], { reject: true });
    const settings = {
      'commit.gpgSign': 'true',
      'gpg.format': 'ssh',
      'user.signingKey': key,
      'filter.seal.clean': 'tr a-z n-za-m',
    };
    for (const pair of Object.entries(settings)) repo.git('config', ...pair);
    await fork.turn(
      'seal it',
      () =>
        job
          .commit({ '.gitattributes': '*.key filter=seal\n', bad: 'x' })
          .write({ 'a.key': 'plain' }),
      { reply: 'Sealed $(it).' },
    );
    box.write(
      repo.path('.git/hooks/pre-commit'),
      '#!/bin/sh\nif git diff --cached --name-only | grep -x bad; then exit 1; fi\necho tidy > tidy; git add tidy\n',
      0o755,
    );
    box.write(
      repo.path('.git/hooks/commit-msg'),
      '#!/bin/sh\necho "\nChecked: yes" >> "$1"\n',
      0o755,
    );
    const before = [repo.files(), repo.state().head, repo.state().index];
    assert.match((await box.run(['land', 'job', '--squash'])).stderr, /hook refused[^]*bad/);

    job.write({ bad: null });
    assert.is(await refusalOf(box, ['land', 'job', '--branch', 'main']), 'name_taken');
    const { commands } = await box.json(['land', 'job', '--squash', '--branch', 'pr/seal']);
    assert.equal([repo.files(), repo.state().head, repo.state().index], before);
    assert.equal(logOf(repo, 'main..pr/seal'), ['Sam: seal it', '.gitattributes', 'a.key', 'tidy']);
    assert.match(repo.git('cat-file', 'commit', 'pr/seal'), /gpgsig[^]*\* work\n\nChecked: yes/);
    assert.is(repo.git('show', 'pr/seal:a.key'), 'cynva');
    assert.is(commands[0], 'git push --set-upstream origin pr/seal');
    const [, body] = commands[1].match(
      /^gh pr create --head pr\/seal --base main --title 'seal it' --body-file (.*)/,
    );
    assert.equal(
      [fs.readFileSync(body, 'utf8'), await stateOf(box)],
      ['Sealed $(it).\n', 'merged'],
    );
  }),
);

test(
  "sync rebases commits and uncommitted work onto the parent's, and a conflict changes nothing",
  inSandbox(async (box) => {
    const { repo, parent, job, fork } = await scene(box);
    job.commit({ b: lines({ 9: 'job' }) }).write({ loose: 'job' });
    const work = () =>
      repo.commit({ draft: null, b: lines({ 1: 'new' }) }).write({ later: 'uncommitted' });
    await parent.turn('go on', work, { reply: 'Dropped the draft.' });
    const mine = [repo.files(), repo.state().head, repo.state().index];
    const synced = await box.json(['sync', 'job']);
    assert.equal([synced.name, synced.changes.files, synced.commits], ['job', 3, 1]);
    assert.equal(job.files(), { ...repo.files(), b: lines({ 1: 'new', 9: 'job' }), loose: 'job' });
    assert.equal(
      [logOf(job, 'main..'), job.status()],
      [
        ['test: work', 'b'],
        ['?? later', '?? loose'],
      ],
    );
    assert.equal([repo.files(), repo.state().head, repo.state().index], mine);
    assert.is((await box.json(['sync', 'job'])).up_to_date, true);
    assert.is(
      lettersTo(box, fork.id).filter((text) => text.includes('Dropped the draft')).length,
      1,
    );
    assert.equal(
      (await box.json(['diff', 'job'])).changes.paths.map(({ path }) => path),
      ['b', 'loose'],
    );

    repo.commit({ b: lines({ 1: 'new', 9: 'clash' }) });
    const before = [job.files(), job.state()];
    for (const command of ['sync', 'land'])
      assert.is(await refusalOf(box, [command, 'job']), 'conflict');
    assert.equal([job.files(), job.state()], before);
    assert.equal((await box.json(['sync', 'job', '--conflicts'])).conflicts, ['b']);
    for (const command of ['merge', 'land'])
      assert.match((await box.run([command, 'job'])).stderr, 'still has conflict markers in b');
    job.write({ b: lines({ 1: 'new', 9: 'both' }) });
    await box.json(['land', 'job']);
    assert.equal([repo.files(), repo.status()], [job.files(), []]);
  }),
);

test(
  'a fork in the middle of a rebase is refused, and what was merged and then synced can still land',
  inSandbox(async (box) => {
    const { repo, job } = await scene(box);
    job.commit({ b: lines({ 2: 'job' }) });
    repo.commit({ b: lines({ 2: 'clash' }) });
    assert.throws(() => job.git('rebase', 'main'));
    for (const command of ['merge', 'diff', 'sync', 'land'])
      assert.is(await refusalOf(box, [command, 'job']), 'git_unfinished');
    job.git('rebase', '--skip');

    job.write({ own: 'job' });
    await box.json(['merge', 'job']);
    repo.write({ more: 'mine' });
    for (const command of ['sync', 'land']) await box.json([command, 'job']);
    assert.equal(
      [repo.status(), logOf(repo, '-1')],
      [['?? more'], ['Sam: Work from the fork job', 'own']],
    );
  }),
);

test(
  'land leaves out merged work that the parent has dropped or resolved, and sync gets past it',
  inSandbox(async (box) => {
    const { repo, job } = await scene(box);
    repo.commit({ b: lines({ 3: 'parent' }) });
    job.commit({ b: lines({ 3: 'job' }), secret: 'no', kept: 'yes' });
    await box.json(['merge', 'job', '--conflicts']);
    const start = repo.write({ b: lines({ 3: 'both' }), secret: null }).git('rev-parse', 'HEAD');
    job.write({ more: 'new' });
    const { notes } = await box.json(['land', 'job', '--squash']);
    assert.equal(repo.git('diff', '--name-only', start, 'HEAD').split('\n'), ['kept', 'more']);
    assert.match(notes.join(), /Not landed.*: b, secret/);
    assert.equal([repo.status(), repo.read('b')], [[' M b'], lines({ 3: 'both' })]);

    job.commit({ c: 'job' });
    repo.commit({ c: 'parent' });
    await box.json(['merge', 'job', '--conflicts']);
    repo.commit({ c: 'both' });
    job.commit({ d: 'd' });
    assert.equal((await box.json(['sync', 'job'])).conflicts, []);
    assert.equal([job.read('c'), job.status()], ['both', []]);
    assert.equal((await box.json(['land', 'job'])).subjects, ['work']);
    assert.equal(repo.git('show', '--format=', '--name-only', 'HEAD'), 'd');
  }),
);

test(
  'a rewind in a fork keeps what a sync brought, so that landing reverts nothing',
  inSandbox(async (box) => {
    const { repo, job, fork } = await scene(box);
    await fork.turn('good', () => job.write({ good: 'yes' }));
    await fork.turn('bad', () => job.write({ bad: 'no', b: lines({ 1: 'bad' }) }));
    repo.commit({ team: 'theirs', b: lines({ 9: 'team' }) });
    await box.json(['sync', 'job']);
    const forced = await box.json(['rewind', '-1', '--force', '--dry-run', ...fork.from]);
    assert.ok(forced.changes.paths.some(({ path }) => path === 'team'));
    await box.json(['rewind', '-1', ...fork.from]);
    assert.equal(['bad', 'b', 'team'].map(job.read), [null, lines({ 9: 'team' }), 'theirs']);
    await box.json(['land', 'job']);
    assert.is(repo.git('show', '--format=', '--name-only', 'HEAD'), 'good');
  }),
);

test(
  'a fork lands past a parent whose worktree is gone, and renews its own branch',
  inSandbox(async (box) => {
    const { repo, job, fork } = await scene(box);
    await fork.turn('first', () => job.commit({ first: '1' }));
    const sub = folderAt((await box.json(['that', 'sub', '--worktree', ...fork.from])).cwd);
    await box.json(['land', 'job']);
    await box.json(['off', 'job', '--force']);
    await box.json(['gc', 'job']);

    sub.write({ second: '2' });
    await box.json(['land', 'sub', '--branch', 'pr']);
    sub.write({ third: '3' });
    const { commands } = await box.json(['land', 'sub', '--branch', 'pr']);
    assert.equal(commands, ['git push --force-with-lease origin pr']);
    assert.is(repo.git('diff', '--name-only', 'main', 'pr'), 'second\nthird');
    repo.git('branch', '-f', 'pr', 'main');
    assert.is(await refusalOf(box, ['land', 'sub', '--branch', 'pr']), 'name_taken');

    await box.json(['land', 'sub']);
    assert.is(repo.git('show', '--format=', '--name-only', 'HEAD'), 'second\nthird');
  }),
);

test(
  'merge --turn takes one turn, and the others can follow',
  inSandbox(async (box) => {
    const { repo, parent, job, fork } = await scene(box);
    await fork.turn('one', () => job.write({ b: lines({ 1: 'one' }), made: 'one' }));
    await fork.turn('two', () => job.write({ b: lines({ 1: 'one', 9: 'two' }) }), {
      reply: 'Second.',
    });
    await fork.turn('three', () => job.write({ made: 'three' }));
    assert.match(
      (await box.run(['merge', 'job', '--turn', '3'])).stderr,
      'builds on other work of "job" in made',
    );
    assert.match(
      (await box.run(['merge', 'job', 'made', 'typo'])).stderr,
      'no unmerged work in typo',
    );
    await box.json(['merge', 'job', '--turn', '2']);
    assert.equal(['b', 'made'].map(repo.read), [lines({ 9: 'two' }), null]);
    assert.match(
      lettersTo(box, parent.id).join(),
      /Request: two\nConclusion: Second[^]*only a part/,
    );
    const { turns } = await box.json(['merge', 'job']);
    assert.equal([repo.files(), turns], [job.files(), 2]);
  }),
);

test(
  'with --base a fork starts from a ref, and only its own work is merged or put on a branch',
  inSandbox(async (box) => {
    const { repo, parent } = await scene(box);
    repo.git('branch', 'release');
    repo.commit({ newer: 'x' });
    box.write('.config/forkmux/config.json', { worktreeFolder: '.trees', branchPrefix: 'ai/' });
    assert.is(
      await refusalOf(box, ['that', 'fix', '--base', 'nope', ...parent.from]),
      'unknown_ref',
    );
    const fix = folderAt(
      (await box.json(['that', 'fix', '--base', 'release', ...parent.from])).cwd,
    );
    assert.equal(
      [fix.files(), fix.git('branch', '--show-current')],
      [{ a: lines(), b: lines() }, 'ai/fix'],
    );
    assert.ok(fix.root.startsWith(repo.path('.trees/')));
    fix.write({ b: 'fixed' });
    assert.match(
      (await box.json(['land', 'fix', '--branch', 'hotfix'])).commands[1],
      '--base release',
    );
    assert.equal(logOf(repo, 'release..hotfix').slice(1), ['b']);
    await box.json(['merge', 'fix']);
    assert.equal(repo.status(), [' M b']);
  }),
);

test(
  'after SIGKILL once land has begun to write, the next run ends with its commits made once',
  inSandbox(async (box) => {
    const { repo, parent, job } = await scene(box);
    job.write({ b: 'job' });
    const reset = keepHome(box);
    const round = async (run) => {
      reset();
      await run(box, ['land', 'job']);
      assert.match((await box.run(['land', 'job', '--json'])).stdout, /"commits"|nothing_to_land/);
      assert.equal([repo.status(), logOf(repo, 'HEAD').length], [[' M a', '?? draft'], 5]);
      assert.is(lettersTo(box, parent.id).length, 1);
    };
    await atEachStep('SIGKILL', round, {
      matching: /^rename .*(journals|project|inbox|s\.json)|update-ref|index-info|^rm .*journals/,
    });
  }),
);

test.run();
