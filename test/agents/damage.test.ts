import fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { launchOf } from '../../scripts/lib/agents/claude/launch.ts';
import { LONGEST_LINE } from '../../scripts/lib/agents/jsonl/scan.ts';
import { linesFromEnd } from '../../scripts/lib/agents/jsonl/tail.ts';
import { readConversation } from '../../scripts/lib/agents/read.ts';
import { claudeLog, codexLog, jsonl, outline } from '../support/records.ts';

const holds = (property) => fc.assert(property, { seed: 1, numRuns: 200 });

const LOGS = {
  claude(prompts) {
    const log = claudeLog();
    for (const prompt of prompts) {
      log.user(prompt, { permissionMode: 'plan' });
      log.call('a');
      log.result('a', 'out');
      log.reply(`re ${prompt}`);
    }
    return log;
  },
  codex(prompts) {
    const log = codexLog();
    for (const prompt of prompts) {
      log.turn(prompt, () => {
        log.item({ type: 'function_call', call_id: 'a', name: 'shell', arguments: '{}' });
        log.item({ type: 'function_call_output', call_id: 'a', output: 'out' });
      });
    }
    return log;
  },
};

function savedAs(log, content) {
  const transcript = log.save();
  fs.writeFileSync(transcript.path, content);
  return transcript;
}

/** Every place in a value that holds another. */
const placesIn = (value) =>
  Object.entries(value).flatMap(([key, inner]) => [
    [value, key],
    ...(inner && typeof inner === 'object' ? placesIn(inner) : []),
  ]);

for (const [agent, logOf] of Object.entries(LOGS)) {
  test(`${agent}: any text is read back, with a byte-order mark, CRLF or blank lines too`, () => {
    const prompts = fc.array(
      fc.string({ unit: 'binary' }).map((text) => `a${text}z`),
      { maxLength: 4 },
    );
    const forms = [fc.constantFrom('', '\ufeff'), fc.constantFrom('\n', '\r\n', ' \n\n')];
    return holds(
      fc.asyncProperty(prompts, ...forms, async (prompts, mark, ending) => {
        const log = logOf(prompts);
        const content = mark + jsonl(log.records).replaceAll('\n', ending);
        const read = await readConversation(savedAs(log, content));
        const expected = prompts.map((prompt) => [prompt, 'call a', 'out', `re ${prompt}`]);
        assert.equal([outline(read), read.skippedLines], [expected, 0]);
      }),
    );
  });

  test(`${agent}: a file cut at any byte, then garbage, keeps all that came before`, () =>
    holds(
      fc.asyncProperty(fc.noBias(fc.nat()), fc.uint8Array(), async (number, garbage) => {
        const log = logOf(['one', 'two', 'three']);
        const bytes = Buffer.from(jsonl(log.records));
        const cut = bytes.subarray(0, bytes.indexOf(10, number % bytes.length) - (number % 40));
        const before = cut.subarray(0, cut.lastIndexOf(10) + 1);
        const expected = outline(await readConversation(savedAs(log, before)));
        const torn = Buffer.concat([cut.subarray(0, -1), garbage]);
        assert.equal(outline(await readConversation(savedAs(log, torn))), expected);
      }),
    ));

  test(`${agent}: a value of any kind, at any depth, costs no other turn and gives only text`, () =>
    holds(
      fc.asyncProperty(
        fc.noBias(fc.nat()),
        fc.jsonValue({ maxDepth: 2 }),
        async (number, value) => {
          const log = logOf(['one', 'two']);
          const places = log.records.slice(0, log.records.length >> 1).flatMap(placesIn);
          const [owner, key] = places[number % places.length];
          owner[key] = value;
          const read = await readConversation(log.save());
          assert.equal(outline(read).at(-1), ['two', 'call a', 'out', 're two']);
          const texts = read.turns.flatMap(({ id, prompt, timestamp, entries }) => [
            ...[id, prompt, timestamp],
            ...entries.map((entry) => entry.text ?? entry.tool),
          ]);
          for (const text of [...texts, read.cwd ?? '', read.model ?? ''])
            assert.type(text, 'string', key);
        },
      ),
    ));
}

test('whatever a record holds, the choices that a fork inherits are text', () =>
  holds(
    fc.property(
      fc.constantFrom('permissionMode', 'requestedModel', 'effort', 'message'),
      fc.jsonValue(),
      (key, value) => {
        const log = LOGS.claude(['one']);
        log.records.at(-1)[key] = value;
        const { model = '', effort = '', permissionMode } = launchOf({ history: log.save().path });
        for (const choice of [model, effort, permissionMode]) assert.type(choice, 'string');
      },
    ),
  ));

const tailOf = (content) => {
  const path = join(homedir(), 'tail');
  fs.writeFileSync(path, content);
  return [...linesFromEnd(path, Infinity)];
};

test('lines read from the end are the lines, wherever the reads part them', () => {
  const line = fc
    .tuple(fc.constantFrom('a', 'é', '😀'), fc.nat(30_000))
    .map(([unit, count]) => unit.repeat(count));
  holds(
    fc.property(fc.array(line, { maxLength: 6 }), (lines) => {
      assert.equal(tailOf(lines.join('\n')), lines.filter(Boolean).reverse());
    }),
  );
});

test('from the end too, a line past the limit is skipped', () => {
  const lines = tailOf(`first\n${'x'.repeat(LONGEST_LINE + 1)}\nlast\n`);
  assert.equal(
    lines.map((line) => line.slice(0, 9)),
    ['last', 'first'],
  );
});

test.run();
