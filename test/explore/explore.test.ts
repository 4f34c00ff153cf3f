import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { codexThread, setUpCodex } from '../support/codex.ts';
import { projectScene, worktreeFork, write } from '../support/editing.ts';
import { answers, requestFor } from '../support/exploring.ts';
import { isAlive } from '../support/pane.ts';
import { until } from '../support/poll.ts';
import { folderAt, repositoryAt } from '../support/repository.ts';
import { inSandbox, root } from '../support/sandbox.ts';
import { nodeNamed, viewer } from '../support/scene.ts';
import { standIn } from '../support/stand-in.ts';

const CHECK = 'cat answer.txt; grep -q right answer.txt';
const column = (forks, key) => forks.map((fork) => fork[key]);
const sizes = async (box, forks) =>
  Promise.all(
    forks.map(async ({ pane_id }) =>
      (await box.pane(pane_id).format('#{window_id} #{pane_width} #{pane_height}')).split(' '),
    ),
  );

test(
  '/explore tries three approaches, checks them and tells the user and the model; /merge takes one',
  inSandbox(async (box) => {
    const { repo, parent } = await projectScene(box);
    const { terminal } = await viewer(box, parent);
    answers(box, 'conservative', 'wrong\n');
    answers(box, 'balanced', 'right\nindeed\n', 'I chose an LRU.');
    answers(box, 'ambitious', 'far off\n');

    await parent.type(`/explore add a cache; it's $(slow) --check "${CHECK}"`);
    await parent.shows(/Started 3 forks of main/);
    await terminal.shows(/3 of 3 forks done, 1 passed/);
    const sent = await requestFor(box, /Your approach: balanced/);
    assert.match(sent.prompt, /^add a cache; it's \$\(slow\)\n/);
    assert.match(sent.text, 'kumquat');
    const told = (await parent.ask('which is best?')).text;
    assert.match(told, /explore-2 \| balanced \| done \| passed [\d.]+s \| 1 \| \+2 -0 \| 240/);
    assert.match(told, /explore-2.*: I chose an LRU\./);
    assert.match(told, 'Its check printed: far off');

    const forks = await box.json(['compare', '--from', parent.id]);
    assert.equal(column(forks, 'name'), ['explore-1', 'explore-2', 'explore-3']);
    assert.equal(column(forks, 'state'), ['idle', 'idle', 'idle']);
    assert.equal(column(column(forks, 'check'), 'passed'), [false, true, false]);
    assert.ok(forks[1].check.seconds > 0 && forks[1].seconds > 0);
    assert.equal(column(forks[1].changes.paths, 'path'), ['answer.txt']);
    assert.equal(forks[1].tokens, { input: 200, output: 40 });
    assert.is(forks[1].summary, 'I chose an LRU.');
    assert.is(folderAt(forks[2].cwd).read('draft.txt'), 'not committed');
    assert.is(repo.read('answer.txt'), null);
    assert.is(new Set(column(await sizes(box, forks), 0)).size, 1);
    assert.is(await parent.format('#{window_panes} #{window_active}'), '1 1');

    await parent.type('/fork-compare');
    await parent.shows(/explore-2 +balanced +done +passed/);
    await parent.type('/merge explore-2');
    await parent.until(() => repo.read('answer.txt') === 'right\nindeed\n');
    await parent.ready();
    const { text } = await parent.ask('go on');
    // Once as it was first told, and once for the two comparisons since.
    assert.is(text.split('forkmux compared these forks').length - 1, 2);
  }),
);

test(
  'a fork that waits on a permission, dies or runs late holds up no other, and is checked later',
  inSandbox(async (box) => {
    const { parent } = await projectScene(box);
    answers(box, 'quick', 'right');
    const command = `node -e "fs.writeFileSync('answer.txt', 'right')"`;
    box.model.on(/Your approach: asking/, { tool: 'Bash', input: { command } }, 'allowed');
    box.model.hold(/Your approach: doomed/);
    const release = box.model.hold(/Your approach: slow/, 'at last');
    const approaches = ['quick', 'asking', 'doomed', 'slow'].flatMap((one) => ['--approach', one]);

    const exploring = box.json([
      ...['explore', 'a task', '--from', parent.id, ...approaches],
      ...['--check', CHECK, '--wait'],
    ]);
    await requestFor(box, /Your approach: doomed/);
    const doomed = box.pane((await nodeNamed(box, 'explore-3')).pane_id);
    process.kill((await until(doomed.session)).pid, 'SIGKILL');
    await box.run(['wait', 'explore-1', 'explore-2', 'explore-3']);
    await requestFor(box, /Your approach: slow/);
    const late = await box.json(['compare', 'explore-4', '--check', 'true', '--timeout', '1']);
    assert.is(late[0].timed_out, true);

    const forks = await exploring;
    assert.equal(column(forks, 'state'), ['idle', 'waiting', 'failed', 'busy']);
    assert.equal(column(forks, 'timed_out'), [false, false, false, true]);
    const checks = column(column(forks, 'check'), 'state');
    assert.equal(checks, ['passed', 'pending', 'skipped', 'pending']);
    const { stdout } = await box.run(['compare']);
    assert.match(stdout, /explore-2: Waits for the user: permission prompt/);
    assert.match(stdout, /explore-4 +slow +busy, timed out/);

    release();
    await box.pane(forks[1].pane_id).shows(/Do you want to proceed/);
    await box.pane(forks[1].pane_id).keys('1');
    const done = await until(async () => {
      const now = await box.json(['compare']);
      return now[1].check.passed && now[3].check.passed && now;
    });
    assert.equal([done[1].summary, done[3].summary], ['allowed', 'at last']);
  }),
);

test(
  'explore --timeout gives up on a fork and leaves it running',
  inSandbox(async (box) => {
    const { parent } = await projectScene(box);
    box.model.hold(/endless/);
    const args = ['--from', parent.id, '-n', '1', '--timeout', '1', '--wait'];
    const [fork] = await box.json(['explore', 'endless', ...args]);
    assert.equal([fork.timed_out, fork.finished, fork.check.passed], [true, false, null]);
    await requestFor(box, /endless/);
    await box.run(['off', 'explore-1', '--force'], { reject: true });
  }),
);

test(
  'compare --check runs in any forks, goes stale with an edit, and ends a check that hangs',
  inSandbox(async (box) => {
    const { parent } = await projectScene(box);
    const { pane, folder } = await worktreeFork(box, parent, 'mine');
    await write(box, pane, 'answer it', folder, 'answer.txt', 'right');
    const compare = async (...args) =>
      (await box.json(['compare', '--from', parent.id, ...args]))[0];

    const checked = await compare('--check', 'echo "$FORKMUX_FORK_NAME"; test -f answer.txt');
    assert.equal([checked.check.passed, checked.check.output], [true, 'mine']);
    assert.is(checked.check.stale, false);
    folder.write({ 'answer.txt': 'wrong' });
    assert.is((await compare()).check.stale, true);

    // As a reboot leaves it: a check still to run, and no watcher.
    const path = join(box.home, '.local/share/forkmux/explorations.json');
    const records = JSON.parse(fs.readFileSync(path, 'utf8'));
    Object.assign(records.trials[0], { round: 'orphan', result: undefined, done: undefined });
    box.write(path, records);
    const revived = (await compare('--wait')).check;
    assert.equal([revived.passed, revived.stale], [true, false]);

    const { check } = await compare('--check', 'sleep 600 & echo $!; wait', '--timeout', '2');
    assert.equal([check.passed, check.state], [false, 'timed_out']);
    assert.match(check.output, /^\d+$/);
    await until(() => !isAlive(Number(check.output)));
  }),
);

test(
  'explore --agent claude,codex races both on one brief',
  inSandbox(async (box) => {
    setUpCodex(box);
    const { parent } = await projectScene(box);
    // Codex asks once before it runs hooks. That is tested with its other dialogs.
    fs.rmSync(join(box.home, '.codex/hooks.json'), { force: true });
    const isCodex = ({ body }) => 'input' in body;
    const cmd = 'echo right > answer.txt';
    box.model.on(
      /race for it/,
      (request) =>
        isCodex(request)
          ? { tool: 'exec_command', input: { cmd } }
          : { tool: 'Bash', input: { command: 'echo wrong > answer.txt' } },
      (request) => `done by ${isCodex(request) ? 'Codex' : 'Claude'}`,
    );
    const forks = await box.json([
      ...['explore', 'race for it', '--from', parent.id, '--agent', 'claude,codex'],
      ...['--check', CHECK, '--wait'],
    ]);
    assert.equal(column(forks, 'provider'), ['claude', 'codex']);
    assert.equal(column(forks, 'approach'), ['balanced', 'balanced']);
    assert.equal(column(forks, 'summary'), ['done by Claude', 'done by Codex']);
    assert.equal(column(column(forks, 'check'), 'output'), ['wrong', 'right']);
    assert.ok(forks[1].tokens.output > 0);
    assert.match(box.model.requests.find(isCodex).text, 'kumquat');
  }),
);

test(
  '$explore in Codex gives each fork a window on a small terminal, and tells its model',
  inSandbox(async (box) => {
    repositoryAt(box.project, { 'a.txt': 'a' });
    const parent = await codexThread(box, { size: [80, 24] });
    assert.match(await parent.skill('$explore try it -n 2 --check true'), 'Started 2 forks');
    const forks = await box.json(['compare', '--wait']);
    assert.equal(column(forks, 'provider'), ['codex', 'codex']);
    assert.is(new Set(column(await sizes(box, forks), 0)).size, 2);
    assert.match((await parent.ask('which?')).text, 'explore-2 | balanced | done | passed');
  }),
);

test(
  'sixteen forks stay readable, and a second exploration is numbered on',
  inSandbox(async (box) => {
    repositoryAt(box.project, { 'a.txt': 'a' });
    const from = ['--from', standIn(box)];
    const forks = await box.json(['explore', 'a task', '--count', '16', ...from]);
    assert.is(new Set(column(forks, 'approach')).size, 16);
    assert.is(new Set(column(forks, 'cwd')).size, 16);
    const panes = await sizes(box, forks);
    assert.is(new Set(column(panes, 0)).size, 4);
    assert.ok(panes.every(([, width, height]) => width >= 60 && height >= 20));
    assert.equal(column((await box.json(['queue'])).slice(1), 'name'), column(forks, 'name'));

    const plan = await box.json(['explore', 'another', '-n', '2', '--dry-run', ...from]);
    assert.equal(column(plan, 'name'), ['explore-17', 'explore-18']);
    assert.is((await box.json(['queue'])).length, 17);
  }),
);

test(
  'a refused or failed exploration leaves nothing behind',
  inSandbox(async (box) => {
    const from = ['--from', standIn(box)];
    const refusal = async (args, env) => {
      const { exitCode, stderr } = await box.run(['explore', ...args, ...from], { env });
      return `${exitCode} ${stderr}`;
    };
    assert.match(await refusal(['a task']), /^1 .*not in a git repository/);
    const repo = repositoryAt(box.project, { 'a.txt': 'a' });
    assert.match(await refusal(['a task', '--count', '17']), /^2 .*from 1 to 16/);
    assert.match(await refusal([' ']), /^2 .*no task/);
    assert.match(await refusal(['a task', '--agent', 'claude,gemini']), /^2 .*"claude,gemini"/);
    const FORKMUX_CODEX = join(box.base, 'missing');
    assert.match(
      await refusal(['a', '--agent', 'claude,codex'], { FORKMUX_CODEX }),
      /^1 .*missing/,
    );
    const FORKMUX_WORKTREE_SETUP = 'test "$FORKMUX_FORK_NAME" != explore-2';
    assert.match(await refusal(['a task'], { FORKMUX_WORKTREE_SETUP }), /^1 .*worktreeSetup/);

    assert.equal(await box.json(['queue', '--all']), []);
    assert.is(repo.git('worktree', 'list').split('\n').length, 1);
    assert.is(repo.git('branch', '--list', 'forkmux/*'), '');
    assert.match((await box.run(['compare'])).stderr, 'No exploration is open');
  }),
);

test(
  'the first format of explorations.json is read, and a newer one is refused untouched',
  inSandbox(async (box) => {
    const { id } = await box.json(['that', 'explore-1', '--from', standIn(box)]);
    const stored = fs
      .readFileSync(join(root, 'test/fixtures/formats/explorations-v1.json'), 'utf8')
      .replaceAll('FORK', id);
    const path = box.write('.local/share/forkmux/explorations.json', stored);
    const [{ approach, check }] = await box.json(['compare']);
    assert.equal([approach, check.state, check.seconds], ['conservative', 'failed', 4.2]);

    const newer = stored.replace('"version": 1', '"version": 2');
    box.write(path, newer);
    assert.match((await box.run(['compare'])).stderr, 'newer forkmux');
    assert.is(fs.readFileSync(path, 'utf8'), newer);
  }),
);

test.run();
