import fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { LONGEST_LINE, scanRecords } from '../../../scripts/lib/agents/jsonl/scan.ts';
import { jsonl } from '../../support/records.ts';

async function scan(content, { name = 'log.jsonl', limit } = {}) {
  const path = join(homedir(), name);
  fs.writeFileSync(path, content);
  const [records, ends] = [[], []];
  const skipped = await scanRecords(path, limit, (record, end) => {
    records.push(record);
    ends.push(end);
  });
  return { records, ends, skipped };
}

const text = fc.string({ unit: fc.constantFrom(...'{}":,[\\ a\n\0\u2028é', '😀', '{"a') });
const records = fc.array(fc.record({ text, inner: fc.array(fc.record({ text })) }), {
  minLength: 1,
});
const plain = (value) => JSON.parse(JSON.stringify(value));

test('records are found however their lines end, and each end is a place to cut', () =>
  fc.assert(
    fc.asyncProperty(
      records,
      fc.infiniteStream(fc.constantFrom('\n', '\r\n', '', '\n\n')),
      async (all, endings) => {
        const content = all.map((record) => JSON.stringify(record) + endings.next().value).join('');
        const read = await scan(content);
        assert.equal([read.records, read.skipped], [plain(all), 0]);
        const cut = await scan(content, { limit: read.ends[0] });
        assert.equal([cut.records, cut.skipped], [plain(all.slice(0, 1)), 0]);
      },
    ),
    { seed: 1, numRuns: 150 },
  ));

test('a file cut at any byte keeps its whole records and counts the torn one', () =>
  fc.assert(
    fc.asyncProperty(records, fc.nat(), async (all, number) => {
      const bytes = Buffer.from(jsonl(all));
      const cut = bytes.subarray(0, number % bytes.length);
      const lines = cut.toString().split('\n');
      const lastIsWhole = bytes[cut.length] === 10;
      const read = await scan(cut);
      assert.equal(read.records, plain(all.slice(0, lines.length - (lastIsWhole ? 0 : 1))));
      assert.is(read.skipped, lastIsWhole || lines.at(-1) === '' ? 0 : 1);
    }),
    { seed: 2, numRuns: 150 },
  ));

test('a record written straight after a torn one, or a byte-order mark, is kept', async () => {
  const read = await scan('\ufeff{"a":1}\n{"b":"to{"c":3}\n\0\0{"d":4}\nnull\n');
  assert.equal([read.records, read.skipped], [[{ a: 1 }, { c: 3 }, { d: 4 }], 3]);
});

test('characters survive the boundaries between reads, packed or not', async () => {
  const all = [{ text: '😀'.repeat(200_000) }, { text: '漢'.repeat(200_000) }];
  assert.equal((await scan(jsonl(all))).records, all);
  assert.equal((await scan(gzipSync(jsonl(all)), { name: 'log.jsonl.gz' })).records, all);
});

test('a line past the limit is skipped and counted', async () => {
  const read = await scan(jsonl([{ a: 1 }, { long: 'x'.repeat(LONGEST_LINE) }, { b: 2 }]));
  assert.equal([read.records, read.skipped], [[{ a: 1 }, { b: 2 }], 1]);
});

test.run();
