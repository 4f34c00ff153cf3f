import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { sharedHistory } from '../../../scripts/lib/conversation/packet.ts';
import { selected, selectionPrompt } from '../../../scripts/lib/fork/routes/selection.ts';

const records = [
  { number: 1, role: 'user', text: 'List the files' },
  { number: 2, role: 'tool_call', tool: 'Bash', text: '{"command":"ls"}' },
  { number: 3, role: 'tool_result', call: 2, text: 'a.ts\nb.ts' },
];

test('a selection keeps the order of the history', () => {
  assert.equal(selected(records, '```json\n{"records": [3, 1]}\n```\n'), [records[0], records[2]]);
});

test('any answer but a list of distinct record numbers is refused', () => {
  const lists = ['[]', '[0]', '[4]', '[1,1]', '["1"]', '[1.5]', '[1,null]', '"1"'];
  for (const answer of [
    '',
    'null',
    '[1]',
    'Sure: {"records":[1]}',
    ...lists.map((list) => `{"records":${list}}`),
  ]) {
    assert.throws(
      () => selected(records, answer),
      ({ code }) => code === 'bad_selection',
      answer,
    );
  }
});

test("the selector's prompt has a bounded size", () => {
  const many = (length) =>
    Array.from({ length }, (_, at) => ({ number: at + 1, role: 'user', text: 'x'.repeat(5000) }));
  assert.ok(selectionPrompt(many(4000), 1000).length < 400_000);
  assert.throws(
    () => selectionPrompt(many(4001), 1000),
    ({ code }) => code === 'native_required',
  );
});

test('a shared history is written in format 1', () => {
  const fixture = new URL('../../fixtures/formats/history-1.txt', import.meta.url);
  assert.is(sharedHistory('id', records).text, fs.readFileSync(fixture, 'utf8'));
});

test.run();
