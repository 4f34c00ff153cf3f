import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { conversationOf } from '../../scripts/lib/live/source.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation, forkOf } from '../support/scene.ts';
import { pastConversation } from '../support/stand-in.ts';

test(
  'a turn that reaches the disk only after the client is idle again is waited for',
  inSandbox(async (box) => {
    const id = pastConversation(box, { turns: 2 });
    const path = box.transcript(id);
    const since = Date.now();
    const records = readFileSync(path, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const lines = (some, more) =>
      some
        .map((record) => ({
          ...record,
          ...more,
          message: { ...record.message, stop_reason: 'end_turn' },
        }))
        .map((record) => `${JSON.stringify(record)}\n`)
        .join('');
    writeFileSync(path, lines(records.slice(0, 2)));

    const live = { state: 'idle', changedAt: since + 30_000, report: { last: null, at: Infinity } };
    const source = { provider: 'claude', transcript: { provider: 'claude', id, path }, live };
    const waiting = conversationOf(source, since);
    assert.is((await conversationOf(source)).turns.length, 1);
    appendFileSync(path, lines(records.slice(2), { timestamp: new Date(since).toISOString() }));
    assert.is((await waiting).turns.length, 2);
  }),
);

test(
  'what a parent cleared away before the fork is no news to the fork',
  inSandbox(async (box) => {
    const parent = await conversation(box);
    await forkOf(box, parent, 'early');
    await parent.type('/clear');
    await parent.until(async () => !(await parent.screen()).includes('reply to'));
    await parent.ask('a fresh start');
    await forkOf(box, parent, 'late');
    await parent.ask('and then');

    const newsTo = async (name) =>
      (await box.json(['diff', name])).a.turns.map(({ prompt }) => prompt);
    assert.equal(await newsTo('late'), ['and then']);
    assert.equal(await newsTo('early'), ['a fresh start', 'and then']);
    await box.json(['that', 'blank', '--at', '0', '--from', parent.id]);
    assert.equal((await newsTo('blank')).slice(-2), ['a fresh start', 'and then']);
  }),
);

test.run();
