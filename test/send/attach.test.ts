import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { claudeLog, codexLog, TOKEN } from '../support/records.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation } from '../support/scene.ts';
import { standIn } from '../support/stand-in.ts';
import { t3Store } from '../support/t3.ts';

const errorOf = async (box, args) => {
  const { exitCode, stdout } = await box.run([...args, '--json']);
  return [exitCode, JSON.parse(stdout).error.code];
};

function longLog(box, letter) {
  const log = claudeLog({ home: box.home });
  for (let at = 1; at <= 20; at++)
    log.turn(`${letter}-ask-${at}.`, `${'漢😀'.repeat(100)} ${letter}-end-${at}.`);
  return log.save();
}

test(
  'through a hook, /fork-attach gives the model the messages once, and says what did not fit',
  inSandbox(async (box) => {
    box.env.FORKMUX_MOD = 'false';
    const log = codexLog({ home: box.home });
    log.say('developer', 'developer-rules');
    log.turn(`a\u2028b ${TOKEN}`, () => {
      log.item({ type: 'reasoning', summary: [{ text: 'hidden-thought' }] });
      log.item({ type: 'function_call', name: 'shell', call_id: 'a', arguments: '"tool-input"' });
    });
    const pane = await conversation(box);
    await pane.type(`/fork-attach ${log.save().id.slice(0, 8)}`);
    await pane.shows(/Attached 2 messages[^]*1 tool call with results[^]*2 secrets masked/);
    assert.is(box.model.requests.length, 1);
    const first = await pane.ask('what was that?');
    assert.match(first.text, '=== 2 assistant\nre a\u2028b [secret masked]');
    assert.not.match(first.text, /ghp_|developer-rules|hidden-thought|tool-input/);
    assert.is(first.body.model, box.model.requests[0].body.model);

    const attached = [];
    for (const letter of 'xy')
      attached.push(await box.json(['attach', longLog(box, letter).id, '--from', pane.id]));
    assert.equal(await errorOf(box, ['attach', longLog(box, 'z').id, '--from', pane.id]), [
      1,
      'too_large',
    ]);
    const { text } = await pane.ask('and those?');
    assert.is(text.split('re a\u2028b').length, 2);
    assert.match(text, 'x-end-20.');
    for (const { packet, file, inline, messages } of attached) {
      assert.ok(text.includes(packet.trim()));
      assert.match(
        packet,
        `The first ${messages - inline} messages did not fit here. Read them in ${file}`,
      );
      assert.is(fs.readFileSync(file, 'utf8').match(/-(ask|end)-/g).length, 40);
    }
    assert.equal(await errorOf(box, ['attach', pane.id, '--from', pane.id]), [
      1,
      'same_conversation',
    ]);
  }),
);

test(
  'run by a model, attach prints the packet and stores nothing; history pages through the rest',
  inSandbox(async (box) => {
    const { id } = longLog(box, 'x');
    const { stdout } = await box.run(['attach', id], { env: { CODEX_THREAD_ID: 'mine' } });
    assert.ok(Buffer.byteLength(stdout) < 10_000);
    assert.match(stdout, new RegExp(`forkmux history ${id}[^]*x-end-20\\.$`));
    assert.not.ok(fs.existsSync(`${box.home}/.local/share`));

    const numbers = [];
    for (let offset = 0; offset !== null;) {
      const page = await box.json(['history', id, '--offset', String(offset), '--limit', '15']);
      numbers.push(...page.records.map(({ number }) => number));
      offset = page.next_offset;
    }
    assert.equal(
      numbers,
      Array.from({ length: 40 }, (_, at) => at + 1),
    );
    assert.match((await box.run(['history', id, '--offset', '40'])).stdout, 'none past offset 40');
    assert.is((await box.run(['history', id, '--limit', '0'])).exitCode, 2);
  }),
);

test(
  'resolve tells the three kinds of id apart, whoever asks, and its command forks',
  inSandbox(async (box) => {
    const log = claudeLog({ home: box.home, cwd: box.project });
    log.turn('one');
    log.user('unanswered');
    const claude = log.save();
    const rollout = codexLog({ home: box.home });
    rollout.turn('one');
    const codex = rollout.save();
    t3Store(
      2,
      [
        { id: 'thread-a', driver: 'codex', nativeId: codex.id },
        { id: 'thread-b', driver: 'cursor', nativeId: 'x', messages: [['user', 'only in T3']] },
      ],
      box.home,
    );

    const found = await box.json(['resolve', claude.id], { env: { CODEX_THREAD_ID: codex.id } });
    assert.equal(
      [
        found.provider,
        found.native_session_id,
        found.t3_thread_id,
        found.cwd,
        found.model,
        found.boundary.turn,
      ],
      ['claude', claude.id, null, box.project, 'claude-test', 1],
    );
    const t3 = await box.json(['resolve', 'thread-a']);
    assert.equal(
      [t3.t3_thread_id, t3.launch_argv],
      ['thread-a', ['codex', 'fork', '-C', '/work/t3', codex.id]],
    );
    assert.not.ok(fs.existsSync(`${box.claudeHome}/forks.json`));

    assert.equal(await errorOf(box, ['resolve', 'nothing']), [1, 'unknown_id']);
    assert.equal(await errorOf(box, ['resolve', 'thread']), [1, 'ambiguous_id']);
    assert.equal(await errorOf(box, ['resolve', 'thread-b']), [1, 'unreadable']);
    assert.equal(
      await errorOf(box, ['resolve', claudeLog({ home: box.home }).save('garbage').id]),
      [1, 'unreadable'],
    );
    assert.match((await box.run(['attach', 'thread-b'])).stdout, 'only in T3');

    const [program, ...args] = found.launch_argv;
    await box.exec(program, [...args, '-p', 'next']);
    assert.match(box.model.requests.at(-1).text, 're one');
  }),
);

test(
  'every command that takes an id takes that of a T3 Code thread',
  inSandbox(async (box) => {
    const id = standIn(box);
    const fork = await box.json(['that', 'a', '--from', id]);
    const threads = { 'thread-root': id, 'thread-fork': fork.id };
    const rows = Object.entries(threads).map(([id, nativeId]) => ({
      id,
      nativeId,
      driver: 'claudeAgent',
      root: box.project,
    }));
    t3Store(1, rows, box.home);
    assert.is((await box.json(['that', 'b', '--from', 'thread-root'])).parent, id);
    assert.is((await box.json(['to', 'thread-root'])).parent, id);
    assert.is((await box.json(['history', 'thread-root'])).total, 2);
    assert.is((await box.json(['export', 'thread-root'])).id, id);
    assert.is((await box.json(['off', 'thread-fork'])).id, fork.id);
    assert.is((await box.json(['forget', 'thread-root'])).id, id);
  }),
);

test.run();
