import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readText } from '../../scripts/lib/system/files.ts';
import { projectScene, worktreeFork, write } from '../support/editing.ts';
import { until } from '../support/poll.ts';
import { folderAt, lines, repositoryAt } from '../support/repository.ts';
import { inSandbox } from '../support/sandbox.ts';
import { nodeNamed, paneNamed, rewindTo } from '../support/scene.ts';
import { pastConversation, standIn } from '../support/stand-in.ts';
import { dataOf, talk } from '../support/talk.ts';

const listed = (box, count) =>
  until(async () => {
    const all = await box.json(['snapshots']);
    return all.length >= count && all;
  });

test(
  "a snapshot brings back conversation and files, even after the agent's clean-up",
  inSandbox(async (box) => {
    const { repo, parent } = await projectScene(box);
    const before = repo.state();
    await parent.type('/snapshot good');
    await parent.shows(/Saved good at turn 1, with the working files/);
    assert.equal(repo.state(), before);
    const again = await box.run(['snapshot', 'good', '--from', parent.id]);
    assert.match(again.stderr, 'already a snapshot named "good"');
    assert.is((await box.run(['snapshot', '7', '--from', parent.id])).exitCode, 2);
    await write(box, parent, 'wreck it', repo, 'draft.txt', 'wrecked');

    const early = await worktreeFork(box, parent, 'early', '--at', '-1');
    assert.is(early.folder.read('draft.txt'), 'not committed');
    assert.not.match((await early.pane.ask('where are we?')).text, 'wreck it');
    early.folder.write({ 'src/app.js': lines({ 3: 'better' }) });
    await box.json(['merge', 'early']);
    assert.equal(['draft.txt', 'src/app.js'].map(repo.read), ['wrecked', lines({ 3: 'better' })]);

    const { sessionId } = parent.session();
    await parent.type('/exit');
    await until(async () => !(await parent.exists()));
    fs.rmSync(box.transcript(sessionId));
    fs.rmSync(`${box.claudeHome}/forks.json`);
    repo.git('gc', '-q', '--prune=now');
    const node = await box.json(['branch-from-snapshot', 'good', 'retry', '--worktree']);
    const { text } = await (await paneNamed(box, 'retry')).ask('which word?');
    assert.match(text, 'reply to: the secret word is kumquat');
    assert.not.match(text, 'wreck it');
    assert.equal([node.parent, folderAt(node.cwd).read('draft.txt')], [sessionId, 'not committed']);
  }),
);

test(
  'a correction saves the files as they were before the reply to it',
  inSandbox(async (box) => {
    const { repo, parent } = await projectScene(box);
    await parent.ask('No problem, and no need for tests');
    await write(box, parent, "no, that's wrong", repo, 'draft.txt', 'rewritten');
    const [saved, ...others] = await listed(box, 1);
    assert.match(saved.name, /^auto-before-correction-\d{10}-1$/);
    assert.equal([saved.turn, others], [2, []]);

    await parent.type(`/branch-from-snapshot ${saved.name} back --worktree`);
    const { text } = await (await paneNamed(box, 'back')).ask('go on');
    assert.match(text, 'reply to: No problem');
    assert.not.match(text, "that's wrong");
    assert.is(folderAt((await nodeNamed(box, 'back')).cwd).read('draft.txt'), 'not committed');

    await box.json(['branch-from-snapshot', saved.name, 'here', '--from', parent.id]);
    const here = await paneNamed(box, 'here');
    await here.shows(/This fork has/);
    assert.match((await here.ask('go on')).text, 'but the files have not');
  }),
);

test(
  "a correction's snapshot lacks the reply's edits, though the turn before was saved after them",
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { a: 'good' });
    const { say, reply, event, from } = talk(box);
    await event('start');
    say('hello');
    reply('hi');
    const at = Date.now();
    say('undo that');
    await until(() => fs.statSync(repo.write({ a: 'later' }).path('a')).ctimeMs > at + 5);
    await event('stop', { at: at - 1 });
    await event('prompt', { at, prompt: 'undo that' });
    const [{ name }] = await listed(box, 1);
    await box.json(['rewind', name, ...from]);
    assert.is(repo.read('a'), 'good');
  }),
);

test(
  'autoSnapshot can be off or on for every turn, and a snapshot follows /rewind',
  inSandbox(async (box) => {
    const configure = (autoSnapshot) =>
      box.write('.config/forkmux/config.json', { autoSnapshot, checkpoints: { enabled: true } });
    configure(false);
    const { parent } = await projectScene(box);
    // The first prompt's worker must have read the setting before it changes.
    const checkpoints = dataOf(box, 'checkpoints', `${parent.session().sessionId}.json`);
    await until(() => readText(checkpoints)?.includes('"prompt"'));
    await talk(box).turn('undo that');
    configure('every-turn');
    await parent.ask('carry on');
    const [saved, ...others] = await listed(box, 1);
    assert.match(saved.name, /^auto-before-turn-/);
    assert.equal([saved.turn, others], [1, []]);

    await rewindTo(parent, 'carry on');
    await parent.type('/snapshot rewound');
    await until(async () => (await listed(box, 2))[1].turn === 1);

    box.write('.local/share/forkmux/snapshots.json', 'garbage');
    assert.match((await parent.ask('no, undo that')).text, 'no, undo that');
  }),
);

test(
  "a name deletes no snapshot of another conversation's tree",
  inSandbox(async (box) => {
    const [mine, theirs] = [pastConversation(box), pastConversation(box)];
    await box.json(['snapshot', '--from', mine]);
    const { id } = await box.json(['snapshot', '--from', theirs]);
    const remove = (ref) => box.run(['snapshots', '--delete', ref, '--from', mine]);
    assert.is((await remove('snapshot-1')).exitCode, 0);
    assert.match((await remove('snapshot-1')).stderr, `give its id, ${id}`);
    assert.is((await box.json(['snapshots'])).length, 1);
    assert.is((await remove(id)).exitCode, 0);
  }),
);

test(
  'a snapshot given for a fork, or a fork for a snapshot, names the command that was meant',
  inSandbox(async (box) => {
    repositoryAt(box.project, { a: 'a' });
    const from = ['--from', standIn(box)];
    await box.json(['snapshot', 'good', ...from]);
    await box.json(['that', 'job', ...from]);
    for (const command of ['checkout', 'merge'])
      assert.match((await box.run([command, 'good', ...from])).stderr, 'forkmux rewind good');
    assert.match((await box.run(['rewind', 'job', ...from])).stderr, 'forkmux checkout job');
  }),
);

test.run();
