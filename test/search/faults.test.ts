import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { DatabaseSync } from '@photostructure/sqlite';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { withIndex } from '../../scripts/lib/search/store/database.ts';
import { atEachStep, FAULTS, runWithFault } from '../support/faults.ts';
import { runUnprivileged, testUnprivileged } from '../support/needs.ts';
import { until } from '../support/poll.ts';
import { inSandbox } from '../support/sandbox.ts';
import { dataFile, found, hits, indexFile, refusal, said } from './support.ts';

const INDEX_ALL = ['index', '--all', '--keyword'];
const noise = (bytes) => createHash('shake256', { outputLength: bytes }).update('seed').digest();

test(
  'an index that is cut short or overwritten is rebuilt, with summaries and tags',
  inSandbox(async (box) => {
    const { id } = said(box, 'Tune the cache');
    await box.json([
      'index',
      '--from',
      id,
      '-s',
      'Eviction storm',
      '-t',
      'perf, cache',
      '--keyword',
    ]);
    const damages = [
      () => Buffer.alloc(0),
      () => noise(50_000),
      (bytes) => bytes.subarray(0, 50),
      (bytes) => bytes.subarray(0, bytes.length / 2),
      (bytes) => Buffer.concat([bytes.subarray(0, 100), noise(bytes.length - 100)]),
      (bytes) => Buffer.concat([bytes.subarray(0, 20_480), noise(bytes.length - 20_480)]),
      (bytes) => bytes.fill(0, 8192),
    ];
    for (const damage of damages) {
      fs.writeFileSync(indexFile(box), damage(fs.readFileSync(indexFile(box))));
      const [hit] = await hits(box, 'eviction');
      assert.equal([hit.id, hit.title, hit.tags], [id, 'Eviction storm', ['perf', 'cache']]);
    }
  }),
);

test("only SQLite's own verdict counts as damage, whatever a path is called", async () => {
  await withIndex((index) => index.setFact('mine', 'kept'));
  const failures = [
    () => fs.readFileSync(join(homedir(), 'corrupt/malformed')),
    (index) => index.exec(`ATTACH '${homedir()}/corrupt/malformed' AS other`),
  ];
  for (const fail of failures) {
    assert.match(await withIndex(fail).catch(({ message }) => message), 'corrupt/malformed');
    assert.is(await withIndex((index) => index.fact('mine')), 'kept');
  }
});

for (const fault of FAULTS) {
  test(
    `after ${fault} at any step of index, the next command has everything`,
    inSandbox(async (box) => {
      const { id, path, log } = said(box, 'the oldest turn');
      await box.json(INDEX_ALL);
      const packed = dataFile(box, 'archive', id, `${id}.jsonl.gz`);
      const copy = () => gunzipSync(fs.readFileSync(packed)).toString();
      await atEachStep(fault, async (run, at) => {
        const before = fs.readFileSync(packed);
        log.turn(`word${at}`);
        log.save();
        const { stdout, stderr, exitCode, struck } = await run(box, INDEX_ALL);
        assert.ok(fs.readFileSync(packed).subarray(0, before.length).equals(before));
        if (exitCode === 1 && struck) assert.match(stderr, /Free some space|writable/, stdout);
        assert.equal(await found(box, `word${at}`), [id]);
        assert.equal((await box.json(INDEX_ALL)).problems, []);
        assert.is(copy(), fs.readFileSync(path, 'utf8'));
      });
    }),
  );
}

test(
  'a first index, a summary and a forget can each be killed at any step',
  inSandbox(async (box) => {
    const { id } = said(box, 'Prune the vines');
    await atEachStep(
      'SIGKILL',
      async (run) => {
        for (const folder of ['.cache', '.local'])
          fs.rmSync(join(box.home, folder), { recursive: true, force: true });
        await run(box, ['index', '--from', id, '--summary', 'Grapes', '--keyword']);
        assert.equal(await found(box, 'vines'), [id]);
      },
      { every: 2 },
    );
    await atEachStep(
      'SIGKILL',
      async (run, at) => {
        const gone = said(box, `secret${at}`).id;
        await box.json(INDEX_ALL);
        await run(box, ['forget', gone]);
        await box.json(['forget', gone]);
        assert.equal(
          (await box.json(['list'])).map(({ title }) => title),
          ['Grapes'],
        );
        assert.equal(fs.readdirSync(dataFile(box, 'archive')), [id]);
      },
      { every: 2 },
    );
  }),
);

testUnprivileged(
  'on a full or read-only disk, a query answers from the index as it is and says so',
  inSandbox(async (box) => {
    const { id, log } = said(box, 'Prune the vines');
    await box.json(INDEX_ALL);
    log.turn('and the roses');
    log.save();
    const check = ({ stdout, stderr }) => {
      assert.match(stderr, /newest turns are not searched.*Free some space/);
      assert.match(stderr, /an id, not a number/);
      assert.equal(
        JSON.parse(stdout).map((hit) => hit.id),
        [id],
      );
    };
    const query = ['detect', 'vines', '--json'];
    for (const fault of ['ENOSPC', 'EROFS']) check(await runWithFault(box, query, { fault }));

    const chmod = (mode) => box.exec('chmod', ['-R', mode, join(box.home, '.cache')]);
    await chmod('a-w');
    const result = await runUnprivileged(box, query);
    await chmod('u+w');
    check(result);
  }),
);

test(
  'a query does not wait for a writer that is stuck, and writers at once lose nothing',
  inSandbox(async (box) => {
    const { id } = said(box, 'Prune the vines');
    await box.json(INDEX_ALL);
    for (let at = 0; at < 30; at++) said(box, `more ${at}`);
    const writer = new DatabaseSync(indexFile(box));
    writer.exec('BEGIN IMMEDIATE');
    const { stdout, stderr } = await box.run(['detect', 'vines', '--keyword', '--json']);
    writer.close();
    assert.is(JSON.parse(stdout)[0].id, id);
    assert.match(stderr, '30 conversations not indexed yet');

    fs.rmSync(dirname(indexFile(box)), { recursive: true });
    for (const { index, archive, problems } of await Promise.all(
      [1, 2, 3, 4].map(() => box.json(INDEX_ALL)),
    ))
      assert.equal([index.conversations, archive.conversations, problems], [31, 31, []]);
  }),
);

test(
  'a transcript that cannot be read, and damaged notes, are named',
  inSandbox(async (box) => {
    const { id, path } = said(box, 'Prune the vines');
    fs.appendFileSync(path, '{"torn": \n');
    fs.mkdirSync(join(dirname(path), 'odd.jsonl'));
    const { index, problems } = await box.json(['status']);
    assert.equal([index.conversations, index.skipped_lines], [1, 1]);
    assert.match(problems[0], /Cannot read .*odd\.jsonl/);
    assert.equal(await found(box, 'vines'), [id]);

    for (const text of ['{"version": 1, "lab', '{"version": 1, "forgotten": "all"}']) {
      box.write(dataFile(box, 'notes.json'), text);
      const { message } = await refusal(box, ['index', '--from', id, '--tags', 'a']);
      assert.match(message, /notes\.json is damaged.*forkmux doctor/);
      assert.is(fs.readFileSync(dataFile(box, 'notes.json'), 'utf8'), text);
    }
  }),
);

test(
  'two Claude Code config folders share an index without undoing each other',
  inSandbox(async (box) => {
    box.env.FORKMUX_ARCHIVE_ENABLED = 'false';
    const personal = said(box, 'Prune the vines').id;
    const work = said(box, 'Prune the logs', { home: join(box.home, 'work') }).id;
    const atWork = { env: { CLAUDE_CONFIG_DIR: join(box.home, 'work/.claude') } };
    const changes = [];
    for (const options of [{}, atWork, {}, atWork])
      changes.push((await box.json(INDEX_ALL, options)).changed);
    assert.equal(changes, [1, 1, 0, 0]);
    assert.equal((await found(box, 'prune')).sort(), [personal, work].sort());
    assert.is((await box.json(['export', work])).summary, 'Prune the logs');
    assert.is((await box.run(['to', work, '--dry-run'])).exitCode, 0);
  }),
);

test(
  'a large index that is marked up to date still notices every kind of change',
  inSandbox(async (box) => {
    const [first, second] = Array.from({ length: 120 }, (_, at) => said(box, `topic${at}`));
    box.env.FORKMUX_ARCHIVE_ENABLED = 'false';
    const settled = () =>
      until(
        async () => {
          const { steps } = await runWithFault(box, ['list'], { at: Infinity });
          return (
            steps.some((step) => step.startsWith('run find')) &&
            !steps.some((step) => /^rename .*up-to-date/.test(step))
          );
        },
        undefined,
        { every: 500 },
      );

    await settled();
    const { atime, mtime } = fs.statSync(first.path);
    first.log.turn('appended');
    fs.utimesSync(first.log.save().path, atime, mtime);
    assert.equal(await found(box, 'appended'), [first.id]);
    await settled();
    fs.rmSync(second.path);
    assert.equal(await found(box, 'topic1'), []);
    await settled();
    box.write('.smart-fork/sessions/s1.json', [{ userMessage: { content: 'newcomer' } }]);
    assert.equal(await found(box, 'newcomer'), ['s1']);
  }),
);

test.run();
