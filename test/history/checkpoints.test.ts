import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { refusalOf } from '../support/forks.ts';
import { until } from '../support/poll.ts';
import { repositoryAt } from '../support/repository.ts';
import { cli, inSandbox } from '../support/sandbox.ts';
import { pastConversation, standIn } from '../support/stand-in.ts';
import { bytesIn, dataOf, lettersTo, talk } from '../support/talk.ts';

const CONFIG = '.config/forkmux/config.json';

test(
  'a checkpoint that is saved late is put right or marked, and a correction marks the turn before it',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { a: '0', b: '0' });
    const { turn, say, reply, event, from } = talk(box);
    await turn('one', () => repo.write({ a: '1' }));
    repo.write({ b: 'by hand' });
    const late = async (files) => {
      const at = Date.now();
      await until(() => fs.statSync(repo.write(files).path('a')).ctimeMs > at + 1);
      return at;
    };

    const prompt = "no, that's wrong";
    say(prompt);
    await event('prompt', { prompt, at: await late({ a: '2' }) });
    const [saved] = await box.json(['snapshots']);
    const inGit = (path) => repo.git('show', `refs/forkmux/${saved.id}:${path}`);
    assert.equal([saved.turn, saved.overtaken, inGit('a'), inGit('b')], [1, true, '1', 'by hand']);
    reply('done');
    await event('stop', { at: await late({ a: '3' }) });
    assert.equal(
      (await box.json(['log', ...from])).map(({ corrected, overtaken }) => [corrected, overtaken]),
      [
        [true, false],
        [false, true],
      ],
    );
    await box.json(['rewind', '-1', ...from]);
    assert.equal(repo.files(), { a: '1', b: 'by hand' });
  }),
);

test(
  'a first turn that is over before anything is recorded still has its changes',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { a: '0' });
    await talk(box).event('start');
    const { say, reply, event, from } = talk(box);
    const at = Date.now();
    say('one');
    await until(() => fs.statSync(repo.write({ a: '1' }).path('a')).ctimeMs > at + 2);
    reply('done');
    const ended = Date.now();
    await event('start', { at });
    await event('prompt', { prompt: 'one', at: at + 1 });
    await event('stop', { at: ended });

    const [{ changes, overtaken }] = await box.json(['log', ...from]);
    assert.equal([changes.files, overtaken], [1, false]);
    await box.json(['rewind', '0', ...from]);
    assert.is(repo.read('a'), '0');
  }),
);

test(
  'a snapshot reaches the repository only through its filters, and not at all if one fails',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { '.gitattributes': '*.key filter=seal\n' });
    const { from, turn } = talk(box);
    await turn('one', () => repo.write({ 'a.key': 'plain' }), { quick: true });
    const isInGit = () => repo.git('cat-file', '--batch-all-objects', '--batch').includes('plain');
    repo.git('config', 'filter.seal.clean', 'false');
    assert.match(
      (await box.run(['snapshot', 'unsealed', ...from])).stderr,
      'git restore cannot reach it',
    );
    for (const step of ['clean', 'smudge'])
      repo.git('config', `filter.seal.${step}`, 'tr a-z n-za-m');
    const { id } = await box.json(['snapshot', ...from]);
    repo.write({ 'a.key': 'lost' }).git('restore', '--source', `refs/forkmux/${id}`, '--', 'a.key');
    assert.equal([repo.read('a.key'), isInGit()], ['plain', false]);
    repo.write({ 'a.key': null });
    await box.json(['rewind', 'unsealed', ...from]);
    assert.is(repo.read('a.key'), 'plain');
  }),
);

test(
  'the oldest checkpoints go to keep within the limit, but never the only copy of what was removed',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { a: 'a' });
    box.write(CONFIG, { snapshotLimit: 1, checkpoints: { maxMegabytes: 2 } });
    const { turn, from } = talk(box);
    await turn('one', () => repo.write({ a: 'one' }));
    repo.write({ a: 'only here' });
    await box.json(['rewind', '1', ...from]);
    repo.write({ a: 'and only here' });
    const { snapshot } = await box.json(['rewind', '--undo', '--force', ...from]);
    await box.json(['rewind', '1', ...from]);

    const before = bytesIn(repo.path('.git'));
    for (let at = 0; at < 6; at++)
      await turn('more', () => repo.write({ noise: randomBytes(500_000), db: randomBytes(11e6) }), {
        quick: true,
      });
    assert.is(bytesIn(repo.path('.git')), before);
    await box.json(['snapshot', 'mine', '--from', pastConversation(box, { cwd: box.home })]);
    const log = await box.json(['log', ...from]);
    assert.equal(
      [log[0].changes, log.at(-1).changes.files, log.at(-1).left_out],
      [null, 1, ['db']],
    );
    const { checkpoints } = await box.json(['status']);
    assert.ok(checkpoints.bytes > 500_000 && checkpoints.bytes < 2_100_000, `${checkpoints.bytes}`);
    assert.is(await refusalOf(box, ['rewind', '0', ...from]), 'no_checkpoint');

    await box.json(['rewind', '--undo', ...from]);
    assert.is(repo.read('a'), 'only here');
    await box.json(['rewind', snapshot, 'a', ...from]);
    assert.is(repo.read('a'), 'and only here');
  }),
);

test(
  'nothing is recorded where that is turned off, outside git or in a home of dotfiles, and log says why',
  inSandbox(async (box) => {
    const check = async (why, prompt = 'one') => {
      const { turn, from } = talk(box);
      await turn(prompt);
      const { stdout, stderr } = await box.run(['log', '--json', ...from]);
      assert.equal(
        [JSON.parse(stdout)[0].changes, fs.existsSync(dataOf(box, 'shadows'))],
        [null, false],
      );
      assert.match(stderr, why);
      assert.match((await box.run(['rewind', '0', ...from])).stderr, why);
    };
    await check('is not in a git repository');
    const home = repositoryAt(box.home).write({ '.ssh/id': 'key' });
    await check('your home folder, which is never a project', "no, that's wrong");
    assert.is(home.git('count-objects'), '0 objects, 0 kilobytes');
    repositoryAt(box.project, { a: 'a' });
    box.write(CONFIG, { checkpoints: { exclude: ['~/project'] } });
    await check('checkpoints.exclude', "no, that's wrong");
    box.write(CONFIG, { checkpoints: { enabled: false } });
    await check('Checkpoints are off');
  }),
);

test(
  'a failure to record is told once, with the next prompt',
  inSandbox(async (box) => {
    repositoryAt(box.project, { a: 'a' });
    const { id, event } = talk(box);
    box.write(dataOf(box, 'checkpoints', `${id}.json`), '');
    for (const kind of ['start', 'stop']) await event(kind);
    assert.match(
      lettersTo(box, `${id}.user`).join('\n'),
      /^forkmux could not record.*is empty[^\n]*$/,
    );
    assert.match((await box.run(['doctor'])).stdout, `checkpoints/${id}.json`);
  }),
);

test(
  'snapshots and closed forks share one copy of a conversation, and each still has its own end',
  inSandbox(async (box) => {
    standIn(box);
    const { say, reply, from, id } = talk(box);
    const forks = [];
    for (const [at, text] of ['word '.repeat(200_000), 'second', 'third'].entries()) {
      say(text);
      reply('yes');
      await box.json(['snapshot', `s${at}`, ...from]);
      forks.push(await box.json(['that', `f${at}`, ...from]));
      await box.json(['off', `f${at}`]);
    }
    assert.ok(bytesIn(dataOf(box)) < 1_100_000);
    fs.rmSync(box.transcript(id));
    await box.json(['that', 'again', '--at', 's1']);
    await box.json(['checkout', 'f0']);
    const turnsOf = async (name) => (await box.json(['log', name])).length;
    assert.equal([await turnsOf('again'), await turnsOf('f0'), await turnsOf('f2')], [2, 1, 3]);
  }),
);

test(
  "bisect finds the turn in few runs, says when there is none, and leaves the user's folder alone",
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { count: '0', '.gitignore': 'deps/\ncache\n' }).write({
      'deps/x': 'x',
    });
    const { turn, from, event } = talk(box);
    await event('start');
    for (let at = 1; at <= 12; at++)
      await turn(`step ${at}`, () => repo.write({ count: `${at}\n` }), { quick: true });
    const before = [repo.write({ broken: 'by hand' }).bytes(), repo.state()];
    const bisect = (check) => box.json(['bisect', '--check', check, ...from]);

    const found = await bisect('test ! -e cache && touch cache litter && test $(cat count) -lt 7');
    assert.equal(
      [found.turn, found.prompt, found.last_good, found.changes.files],
      [7, 'step 7', '6', 1],
    );
    assert.ok(found.runs <= 5);
    assert.match(found.patch, '-6\n+7');
    assert.is((await bisect('true')).outcome, 'passes');
    assert.equal((await bisect('test ! -e broken')).notes, [
      'It passes after turn 12 and fails now.',
    ]);
    const { stdout } = await box.run(['bisect', '--check', 'cat deps/x', ...from]);
    assert.match(stdout, /failed from the start[^]*No such file[^]*lacks what git ignores: deps\//);

    const running = box.exec('node', [
      cli,
      'bisect',
      '--check',
      `touch ${box.base}/began; sleep 60`,
      ...from,
    ]);
    await until(() => fs.existsSync(`${box.base}/began`));
    running.kill('SIGINT');
    assert.is((await running).exitCode, 130);
    assert.equal([repo.bytes(), repo.state()], before);
    assert.equal(
      [repo.git('worktree', 'list').split('\n').length, repo.git('branch')],
      [1, '* main'],
    );
  }),
);

test.run();
