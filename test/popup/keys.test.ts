import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { projectScene, worktreeFork, write } from '../support/editing.ts';
import { popupIn, popupOn } from '../support/popup.ts';
import { lines } from '../support/repository.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation, nodeNamed, paneNamed, viewer } from '../support/scene.ts';
import { pastConversation, standIn } from '../support/stand-in.ts';

test(
  'from the tmux key: states are live, and keys fork, fork at a turn, jump and close',
  inSandbox(async (box) => {
    const parent = await conversation(box);
    await parent.ask('the second word is quince');
    await box.json(['install', '--yes', '--tmux', '--mode', 'window']);
    await box.tmux('source-file', `${box.home}/.tmux.conf`);
    const showing = await viewer(box, parent);
    await box.tmux('resize-window', '-t', showing.terminal.id, '-x', '80', '-y', '24');
    const popup = popupOn(box, showing.terminal);
    async function open(pattern) {
      await popup.press(['C-b', 'F'], /u popup/);
      await popup.press('u', pattern);
    }
    const closesAt = async (id) => {
      await popup.hides(/Type to search|esc cancel|Forking|Closing|y close|┌/);
      await popup.until(async () => (await showing()) === id, `the client at ${id}`);
    };

    await open(/▌● main/);
    await popup.keys('C-c');
    await closesAt(parent.id);

    await open(/▌● main project ← you +idle/);
    await popup.shows(/│ ● reply to: the second word/);
    const release = box.model.hold(/slowly/);
    const prompt = `slowly: it's "$HOME" #(x);`;
    await popup.press('C-f', /Fork main/);
    await popup.keys('-l', `slow ${prompt} `);
    await popup.press('Tab', /Forked slow from main/);
    await popup.shows(/1 busy[^]*▌└─ ◐ slow slowly.* busy/);
    await popup.until(() => box.model.requests.some((sent) => sent.prompt.includes(prompt)));
    release();
    await popup.shows(/▌└─ ● slow .*idle/);
    await popup.shows(/│ ● released/);
    assert.is(await showing(), parent.id);

    await popup.press(['Up', 'C-t'], /turn 2 of 2[^]*Choose a turn/);
    await popup.press('Left', /turn 1 of 2/);
    await popup.press('C-t', /Fork main at turn 1/);
    await popup.keys('early', 'Enter');
    const early = await paneNamed(box, 'early');
    await closesAt(early.id);
    const { text } = await early.ask('which words?');
    assert.match(text, /kumquat/);
    assert.not.match(text, /quince/);

    await open(/▌└─ ● early ←/);
    await popup.keys('Up', 'Enter');
    const slow = await paneNamed(box, 'slow');
    await closesAt(slow.id);

    await open(/▌├─ ● slow ←/);
    await popup.press('C-x', /Close slow\?/);
    await popup.keys('y');
    await closesAt(parent.id);
    assert.not(await slow.exists());
  }),
);

test(
  'diff shows the code, and merge asks first, warning of a conflict',
  inSandbox(async (box) => {
    const { repo, parent } = await projectScene(box);
    const { pane, folder } = await worktreeFork(box, parent, 'fix');
    await write(box, pane, 'mend it', folder, 'src/app.js', lines({ 2: 'mended' }));
    const popup = await popupIn(box, { args: ['--from', parent.id] });
    await popup.press('C-d', /compares a fork with its parent/);
    await popup.press('C-g', /root of its tree, and only a fork can be merged/);
    await popup.press(['Down', 'C-d'], /from main[^]*2 {2}mend it[^]*-line 2[^]*\+mended/);
    await popup.press('BTab', /turn 2 of 2[^]*┃ · Write …\/src\/app\.js/);
    await popup.press(['Tab', 'Tab'], /● wrote src\/app\.js/);

    const question = /Merge fix into main\? It brings 1 turn, 1 file, \+1 -1/;
    repo.write({ 'src/app.js': lines({ 2: 'mine' }) });
    await popup.press('C-g', /Conflict markers will be written in src\/app\.js/);
    await popup.press('Enter', /\^G merge/);
    assert.is(repo.read('src/app.js'), lines({ 2: 'mine' }));

    repo.write({ 'src/app.js': lines() });
    // A yes that comes before its question is not an answer.
    await popup.press(['C-g', 'y'], question);
    repo.write({ 'src/app.js': lines({ 2: 'mine' }) });
    await popup.press('y', /Nothing was changed/);

    repo.write({ 'src/app.js': lines({ 9: 'mine' }) });
    await popup.press('C-g', question);
    await popup.press('y', /Merged fix into main/);
    assert.is(repo.read('src/app.js'), lines({ 2: 'mended', 9: 'mine' }));
  }),
);

test(
  'close asks first and names the forks below; a closed fork can be shown and reopened',
  inSandbox(async (box) => {
    const job = await box.json(['that', 'job', '--from', standIn(box)]);
    const below = await box.json(['that', 'below', '--from', 'job']);
    const other = await box.json(['that', 'job-2', '--from', 'main']);
    const popup = await popupIn(box);
    await popup.press('C-x', /only a fork can be closed/);
    await popup.keys('Down');
    for (const no of ['n', 'Enter', 'Escape']) {
      await popup.press('C-x', /Close job and its open forks, below\?/);
      await popup.press(no, /\^X close/);
    }
    assert.ok(await box.pane(job.pane_id).exists());

    await popup.press('C-x', /y close/);
    await popup.press('y', /Closed job, below/);
    const panes = await box.panes();
    assert.equal(
      [job, below, other].map(({ pane_id }) => panes.includes(pane_id)),
      [false, false, true],
    );
    await popup.press('C-o', /job +closed/);
    await popup.press(['Down', 'C-x'], /already closed/);
    await popup.press('Enter', /ended 0/);
    assert.is((await nodeNamed(box, 'job')).id, job.id);
  }),
);

test(
  'a hit is forked after a question, which keeps what was typed if it is refused',
  inSandbox(async (box) => {
    standIn(box);
    const id = pastConversation(box, { text: 'Flaky websocket test', turns: 3 });
    const popup = await popupIn(box);
    await popup.search('websocket', /▌. Flaky websocket/);
    await popup.press('Enter', /Fork Flaky websocket test/);
    await popup.press(['a/b long prompt', 'Enter'], /cannot name a fork[^]*❯ a\/b long prompt/);
    await popup.press(['C-u', 'C-o'], /worktree: yes/);
    await popup.press('Enter', /git repository[^]*worktree: yes/);
    assert.equal(await box.json(['queue', '--all']), []);
    await popup.press(['C-o', 'Enter'], /ended 0/);
    assert.is((await nodeNamed(box, 'flaky-websocket-test')).parent, id);
  }),
);

test(
  'outside tmux, Enter attaches the terminal',
  inSandbox(async (box) => {
    const { pane_id } = await box.json(['that', 'child', '--from', standIn(box)]);
    const popup = await popupIn(box, { env: { TMUX: '', TMUX_PANE: '' } });
    await popup.keys('Down', 'Enter');
    await popup.until(async () => (await box.tmux('list-clients', '-F', '#{pane_id}')) === pane_id);
  }),
);

test(
  'a hit whose folder is gone is offered the current one',
  inSandbox(async (box) => {
    standIn(box);
    pastConversation(box, { text: 'Flaky websocket test', cwd: `${box.home}/gone` });
    const popup = await popupIn(box);
    await popup.search('websocket', /▌. Flaky websocket/);
    await popup.press('Enter', /Fork Flaky websocket test/);
    await popup.press('Enter', /folder is gone[^]*Fork Flaky websocket test in ~\/project/);
    await popup.press('Enter', /ended 0/);
    assert.is((await nodeNamed(box, 'flaky-websocket-test')).cwd, box.project);
  }),
);

test.run();
