import fs from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { dataFile, filesUnder, hits, logIn, refusal, said } from '../search/support.ts';
import { jsonl } from '../support/records.ts';
import { inSandbox, root } from '../support/sandbox.ts';

const ARCHIVED = '11111111-1111-4111-8111-111111111111';
const IMPORTED = '22222222-2222-4222-8222-222222222222';
const FORGOTTEN = '33333333-3333-4333-8333-333333333333';

const withFixture = (test) =>
  inSandbox(async (box) => {
    fs.cpSync(join(root, 'test/fixtures/formats/search-v1'), dataFile(box), { recursive: true });
    await test(box);
  });

test(
  'version 1 of the archive, the notes and imported conversations opens',
  withFixture(async (box) => {
    said(box, 'Pick the plums', { id: FORGOTTEN });
    const listed = (await box.json(['list'])).map(({ id, source, title, tags, turns }) => [
      id,
      source,
      title,
      tags,
      turns,
    ]);
    assert.equal(listed.sort(), [
      [ARCHIVED, 'archive', 'Orchard plan', ['trees'], 2],
      [IMPORTED, 'imported', 'Graft the pears', [], 1],
    ]);
    assert.is((await hits(box, 'water'))[0].turn, 2);
  }),
);

test(
  'a copy of version 1 is read whole, and stays whole when its transcript goes on',
  withFixture(async (box) => {
    const first = gunzipSync(
      fs.readFileSync(dataFile(box, 'archive', ARCHIVED, `${ARCHIVED}.jsonl.gz`)),
    ).toString();
    const exported = async () =>
      (await box.run(['export', ARCHIVED, '--format', 'transcript'])).stdout.trim();
    assert.is(await exported(), first.trim());

    const log = logIn(box, { id: ARCHIVED });
    log.leaf = JSON.parse(first.trim().split('\n').at(-1)).uuid;
    log.turn('Net the cherries');
    const grown = first + jsonl(log.records);
    const { path } = log.save(grown);
    await box.json(['index', '--all', '--keyword']);
    fs.rmSync(path);
    assert.is(await exported(), grown.trim());
    assert.is((await hits(box, 'cherries'))[0].turn, 3);
  }),
);

test(
  'a file of a newer version is refused untouched',
  withFixture(async (box) => {
    const contents = () => filesUnder(dataFile(box)).map((path) => fs.readFileSync(path, 'latin1'));
    const cases = [
      [
        `archive/${ARCHIVED}/copy.json`,
        ['export', ARCHIVED],
        ['forget', ARCHIVED],
        ['to', ARCHIVED],
      ],
      [`imported/${IMPORTED}.json`, ['export', IMPORTED], ['to', IMPORTED]],
      ['notes.json', ['detect', 'pears'], ['forget', IMPORTED], ['index', '--all', '--keyword']],
    ];
    for (const [name, ...commands] of cases) {
      const path = dataFile(box, name);
      box.write(path, { ...JSON.parse(fs.readFileSync(path, 'utf8')), version: 9 });
      const before = contents();
      for (const args of commands)
        assert.is((await refusal(box, args)).code, 'newer_format', args[0]);
      assert.equal(contents(), before);
    }
  }),
);

test(
  'a copy of a newer version is not written over while its transcript goes on',
  withFixture(async (box) => {
    const manifest = box.write(dataFile(box, 'archive', ARCHIVED, 'copy.json'), { version: 9 });
    said(box, 'Net the cherries', { id: ARCHIVED });
    assert.is((await hits(box, 'cherries'))[0].id, ARCHIVED);
    assert.match((await box.json(['status'])).problems[0], 'from a newer forkmux');
    assert.is(fs.readFileSync(manifest, 'utf8'), '{"version":9}');
  }),
);

test.run();
