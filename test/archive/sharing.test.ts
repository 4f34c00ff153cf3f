import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { contentOf } from '../../scripts/lib/agents/jsonl/content.ts';
import { decode, encode, pairLines } from '../../scripts/lib/agents/jsonl/delta.ts';
import { dataFile, filesUnder, found, logIn, rolloutIn, said } from '../search/support.ts';
import { atEachStep } from '../support/faults.ts';
import { inSandbox } from '../support/sandbox.ts';

const noise = (seed) =>
  createHash('shake256', { outputLength: 60_000 }).update(seed).digest('base64');
const indexAll = (box) => box.json(['index', '--all', '--keyword']);
const packed = (box, { id }) => dataFile(box, 'archive', id, `${id}.jsonl.gz`);
const sizeOfArchive = (box) =>
  filesUnder(dataFile(box, 'archive')).reduce((sum, path) => sum + fs.statSync(path).size, 0);

function long(box) {
  const log = logIn(box);
  for (const seed of 'abcd') log.user(`turn ${seed}`, { pad: noise(seed) });
  log.reply('Done.');
  return { ...log.save(), log };
}

/** As the client makes one: each record again, with a few fields changed. */
function forkOf(box, { log: parent }, prompt) {
  const id = randomUUID();
  const log = logIn(box, { id });
  log.records.push(...parent.records.map((record) => ({ promptId: id, ...record, sessionId: id })));
  log.leaf = parent.leaf;
  log.turn(prompt);
  return { ...log.save(), log };
}

async function assertWhole(box, ...all) {
  for (const each of all)
    assert.ok(
      (await buffer(contentOf(packed(box, each)))).equals(fs.readFileSync(each.path)),
      each.id,
    );
}

test('a delta gives back every byte, whatever the two files hold', async () => {
  const piece = fc.constantFrom(
    'a',
    'b',
    ',"',
    '\n',
    '\n',
    '\r',
    '\xff',
    '\0',
    '=',
    '.',
    '+',
    '~',
    '\u2028',
  );
  const file = fc
    .array(piece, { maxLength: 60, size: 'max' })
    .map((all) => Buffer.from(all.join(''), 'latin1'));
  const inPieces = async function* (bytes) {
    for (let at = 0; at < bytes.length; at += 7) yield bytes.subarray(at, at + 7);
  };
  const property = fc.asyncProperty(file, file, file, async (own, base, more) => {
    const { pairs } = await pairLines(inPieces(own), inPieces(base), (line) => line[0]);
    const delta = await buffer(
      encode(inPieces(own), { path: 'bäse', content: inPieces(base), pairs }),
    );
    const grown = (path) => inPieces(Buffer.concat(path === 'bäse' ? [base, more] : []));
    return (await buffer(decode(inPieces(Buffer.concat([delta, more])), grown))).equals(
      Buffer.concat([own, more]),
    );
  });
  await fc.assert(property, { seed: 15, numRuns: 300 });
});

test(
  'forks share their history, and stay whole as their parent grows, is rewritten and is forgotten',
  inSandbox(async (box) => {
    const parent = long(box);
    await indexAll(box);
    const alone = sizeOfArchive(box);
    const forks = [1, 2, 3].map((at) => forkOf(box, parent, `idea${at}`));
    await indexAll(box);
    forks.push(forkOf(box, forks[0], 'deeper'));
    for (const { log } of [parent, forks[1]]) log.turn(log === parent.log ? 'zanzibar' : 'more');
    for (const { log } of [parent, forks[1]]) log.save();
    await indexAll(box);
    await assertWhole(box, parent, ...forks);
    assert.ok(sizeOfArchive(box) < alone * 1.1);

    parent.log.records[0].message.content = 'redacted';
    parent.log.save();
    await indexAll(box);
    await assertWhole(box, parent, ...forks);

    for (const gone of [parent, forks.shift()]) await box.json(['forget', gone.id]);
    await assertWhole(box, ...forks);
    assert.ok(sizeOfArchive(box) < alone * 1.1);
    for (const path of filesUnder(dataFile(box, 'archive')).filter((path) => path.endsWith('.gz')))
      assert.not.match(gunzipSync(fs.readFileSync(path)).toString(), 'zanzibar');

    const text = fs.readFileSync(forks[0].path, 'utf8');
    for (const folder of ['.claude/projects', '.cache'])
      fs.rmSync(join(box.home, folder), { recursive: true });
    assert.equal(await found(box, 'deeper'), [forks[2].id]);
    const delta = forks.find((fork) =>
      gunzipSync(fs.readFileSync(packed(box, fork))).includes('forkmux delta'),
    );
    await box.json(['snapshot', 'kept', '--from', delta.id]);
    const kept = filesUnder(dataFile(box)).find(
      (path) => path.endsWith(`${delta.id}.jsonl.gz`) && !path.includes('/archive/'),
    );
    assert.match(gunzipSync(fs.readFileSync(kept)).toString(), 'turn a');
    await box.json(['export', forks[0].id, '--format', 'transcript', '-o', '~/out.jsonl']);
    assert.is(fs.readFileSync(join(box.home, 'out.jsonl'), 'utf8'), text);
  }),
);

test(
  "a Codex fork's copy shares the rollout that it inherits",
  inSandbox(async (box) => {
    const parent = rolloutIn(box);
    for (const seed of 'abcd')
      parent.turn(`turn ${seed}`, () => parent.event('note', { pad: noise(seed) }));
    const { id: thread_id, path } = parent.save();
    const history_base = { thread_id, end_byte_offset: fs.statSync(path).size };
    const [{ id }] = [1, 2, 3].map((at) => {
      const fork = rolloutIn(box, { meta: { forked_from_id: thread_id, history_base } });
      fork.turn(`idea${at}`);
      return fork.save();
    });
    await indexAll(box);
    assert.ok(sizeOfArchive(box) < history_base.end_byte_offset);
    fs.rmSync(join(box.home, '.codex'), { recursive: true });
    await box.json(['forget', thread_id]);
    assert.match((await box.run(['history', id])).stdout, /turn a[^]*turn d[^]*idea1/);
  }),
);

test(
  'a fork is whole wherever the removal of its base is killed, and a torn end is dropped',
  inSandbox(async (box) => {
    await atEachStep(
      'SIGKILL',
      async (run) => {
        for (const folder of ['.claude/projects', '.cache', '.local'])
          fs.rmSync(join(box.home, folder), { recursive: true, force: true });
        const parent = long(box);
        await indexAll(box);
        const forks = [1, 2].map((at) => forkOf(box, parent, `idea${at}`));
        await indexAll(box);
        await run(box, ['forget', parent.id]);
        await assertWhole(box, ...forks);
        await box.json(['forget', parent.id]);
        await box.json(['forget', forks[0].id]);
        await assertWhole(box, forks[1]);
      },
      { every: 7 },
    );

    const torn = said(box, 'keep the medlar');
    await indexAll(box);
    fs.appendFileSync(packed(box, torn), gzipSync(noise('e')).subarray(0, 500));
    fs.rmSync(torn.path);
    assert.match((await box.run(['history', torn.id])).stdout, 'keep the medlar');
  }),
);

test.run();
