import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { hits, logIn, refusal } from '../search/support.ts';
import { ran, use } from '../search/why/support.ts';
import { TOKEN } from '../support/records.ts';
import { inSandbox } from '../support/sandbox.ts';

const turnsIn = (text) =>
  Array.from(text.matchAll(/^=== turn (\d+)$/gm), ([, turn]) => Number(turn));

function forty(box) {
  const log = logIn(box);
  for (let turn = 1; turn <= 40; turn++) {
    log.user(`question ${turn}`);
    if (turn === 22)
      log.reply(`${'漢字 '.repeat(9000)}the quince needs ${TOKEN} ${'so on '.repeat(9000)}`);
    if (turn === 30) use(log, ...ran('deploy', { text: `Error: EGOOSEBERRY ${TOKEN}` }));
    log.reply(`answer ${turn} ${'and more '.repeat(100)}`);
  }
  return log.save().id;
}

test(
  'a hit is attached and read at its passage, within what a model is shown',
  inSandbox(async (box) => {
    forty(box);
    await hits(box, 'quince');
    for (const command of ['attach', 'read']) {
      const { stdout } = await box.run([command, '1'], { env: { CODEX_THREAD_ID: 'mine' } });
      assert.equal(turnsIn(stdout), [21, 22, 23]);
      assert.match(
        stdout,
        /question 22[^]*\[…\][^]*the quince needs \[secret masked\][^]*answer 22/,
      );
      assert.match(stdout, /forkmux history \S+ --turn 21-23/);
      assert.ok(Buffer.byteLength(stdout) < 10_000);
    }
    await hits(box, 'EGOOSEBERRY');
    assert.match(
      (await box.run(['attach', '1'])).stdout,
      /search matched: Error: EGOOSEBERRY \[secret masked\][^]*question 30/,
    );
  }),
);

test(
  '--turn chooses turns, whose records keep their numbers',
  inSandbox(async (box) => {
    const id = forty(box);
    const { records, total } = await box.json(['history', id, '--turn', '30-31', '--tools']);
    assert.equal(
      [total, records.map(({ number, turn, call }) => [number, turn, call]).slice(0, 3)],
      [
        6,
        [
          [60, 30, undefined],
          [61, 30, undefined],
          [62, 30, 61],
        ],
      ],
    );
    const printed = async (...args) => turnsIn((await box.run(args)).stdout);
    assert.equal(await printed('history', id, '--limit', '4'), [1, 2]);
    assert.equal(await printed('attach', id, '--turn', '39-'), [39, 40]);
    await hits(box, 'quince');
    assert.equal(await printed('read', '1', '--turn', '3'), [3]);
    assert.ok(Buffer.byteLength((await box.run(['read', id])).stdout) < 10_000);
    assert.match((await refusal(box, ['attach', id, '--turn', '41'])).message, 'has 40 turns');
    for (const typed of ['0', '5-3', 'last'])
      assert.is((await refusal(box, ['history', id, '--turn', typed])).exitCode, 2);
  }),
);

test.run();
