import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { projectScene } from '../support/editing.ts';
import { answers } from '../support/exploring.ts';
import { refusalOf } from '../support/forks.ts';
import { until } from '../support/poll.ts';
import { folderAt, repositoryAt } from '../support/repository.ts';
import { inSandbox } from '../support/sandbox.ts';
import { paneNamed } from '../support/scene.ts';
import { standIn } from '../support/stand-in.ts';

test(
  'queue and the popup show the work, and pick ends the exploration with nothing lost',
  inSandbox(async (box) => {
    const { repo, parent } = await projectScene(box);
    const from = ['--from', parent.id];
    answers(box, 'conservative', '41', 'Tried a table.');
    answers(box, 'balanced', '42', 'Tried a trie.');
    const { stdout } = await box.run([
      'explore',
      'find the answer',
      '-n',
      '2',
      '--check',
      'grep 42 answer.txt',
      '--wait',
      ...from,
    ]);
    assert.match(stdout, /\ntotal +\d.*~\$\d/);
    const [, loser] = await box.json(['queue', ...from]);

    repo.commit({ more: 'x' });
    const shown = (await box.run(['queue', ...from])).stdout;
    assert.match(
      shown,
      /explore-1.*\+1 -0 {2}check failed {2}1 commit behind {2}find the answer\n.*check passed/,
    );
    assert.match(shown, '! explore-1 and explore-2 each changed answer.txt');
    const popup = await box.open(['forkmux', 'ui'], { size: [200, 30] });
    await popup.shows(
      /explore-2 find the answer[^]*\+1 -0 {2}check passed {2}1 commit behind[^]*! same files as explore-1/,
    );
    await popup.keys('Escape');
    await box.json(['merge', 'explore-2', ...from]);
    assert.equal(
      (await box.json(['queue', ...from]))
        .map(({ merged, overlaps }) => [merged, overlaps])
        .slice(1),
      [
        [false, []],
        [true, []],
      ],
    );
    await box.json(['merge', '--undo', ...from]);

    const winner = await paneNamed(box, 'explore-2');
    await box.tmux('resize-pane', '-t', winner.id, '-x', '66');
    await winner.type('/fork-compare');
    await winner.shows(
      /fork +state.* cost *\n.*explore-1 +done.*\n.*explore-2 +done +passed.*~\$\d/,
    );

    const release = box.model.hold(/think/);
    const turn = winner.ask('think');
    await until(
      () =>
        winner.session().status === 'busy' &&
        box.model.requests.some(({ prompt }) => prompt.includes('think')),
    );
    for (const command of ['sync', 'pick'])
      assert.is(await refusalOf(box, [command, 'explore-2']), 'busy');
    release();
    await turn;

    folderAt(loser.cwd).write({ '.env': 'x'.repeat(11e6) });
    await winner.type('/fork-pick');
    await until(() => !fs.existsSync(loser.cwd));
    assert.equal([repo.read('answer.txt'), (await box.json(['queue', ...from])).length], ['42', 1]);
    const { text } = await parent.ask('what did we learn?');
    assert.match(text, /picked the fork "explore-2"[^]*Tried a table/);
    assert.match(text, 'Conclusion: Tried a trie');
    await box.json(['checkout', 'explore-1', ...from]);
    assert.equal(
      [folderAt(loser.cwd).read('answer.txt'), fs.statSync(`${loser.cwd}/.env`).size],
      ['41', 11e6],
    );
  }),
);

test(
  'pick --land commits from a shell, and off takes an exploration or all',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { a: 'a' });
    box.write('.gitconfig', '[user]\nname = Sam\nemail = sam@example.invalid\n');
    const from = ['--from', standIn(box)];
    const explore = (name) =>
      box.json(['explore', 'try', '-n', '2', '--name', name, '--mode', 'session', ...from]);
    const open = async () => (await box.json(['queue', ...from])).slice(1).map(({ name }) => name);
    const [first, second] = await explore('x');
    await explore('y');
    await box.json(['that', 'lone', ...from]);
    folderAt(first.cwd).write({ a: 'x' });
    const loser = folderAt(second.cwd);
    loser.git('switch', '-q', '--detach');
    const adrift = loser.commit({ a: 'on no branch' }).git('rev-parse', 'HEAD');
    const latin1 = Buffer.from(loser.path('caf\xe9'), 'latin1');
    // macOS allows no such name.
    const isAllowed = process.platform === 'linux';
    if (isAllowed) fs.writeFileSync(latin1, 'not UTF-8');
    assert.is(await refusalOf(box, ['pick', 'lone']), 'not_explored');
    assert.is((await box.json(['pick', 'x-1', '--land', '--dry-run'])).closed.length, 2);
    assert.equal([repo.read('a'), (await open()).length], ['a', 5]);

    const { merged, worktrees } = await box.json(['pick', 'x-1', '--land', '-m', 'Take x']);
    assert.equal(
      [merged.subjects, worktrees.map(({ removed }) => removed)],
      [['Take x'], [true, true]],
    );
    assert.equal([repo.read('a'), repo.status()], ['x', []]);
    assert.is(repo.git('rev-parse', worktrees[1].branch), adrift);
    await box.json(['checkout', 'x-2']);
    if (isAllowed) assert.is(fs.readFileSync(latin1, 'utf8'), 'not UTF-8');
    await box.json(['rename', 'y-1', 'trie']);
    await box.json(['off', 'y']);
    assert.equal(await open(), ['lone']);
    await box.json(['off', '--all', ...from]);
    assert.equal(await open(), []);
  }),
);

test.run();
