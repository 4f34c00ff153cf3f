import fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readDialogue } from '../../scripts/lib/history/dialogue.ts';
import { findReadable, findSource } from '../../scripts/lib/resolve/resolve.ts';
import { claudeLog, codexLog } from '../support/records.ts';
import { t3Store } from '../support/t3.ts';

const uuid = (start) => `${start}-0000-4000-8000-000000000000`;
const nothingOpen = { tree: new Map(), panes: [], running: [] };
async function resolveId(typed) {
  const { transcript, thread } = await findSource(nothingOpen, typed, { cwd: '/' });
  return thread ? { ...transcript, t3: thread } : transcript;
}
const failure = (typed) =>
  resolveId(typed).then(
    () => assert.unreachable(),
    (error) => error,
  );
const claude = claudeLog({ id: uuid('abcd1111') }).save();
const codex = codexLog({ id: uuid('abcd2222') }).save();

test.before.each(() => fs.rmSync(join(homedir(), '.t3'), { recursive: true, force: true }));

test('an id, its unique start or its path names one conversation', async () => {
  for (const typed of [claude.id, ` ${claude.id.toUpperCase()}\n`, 'abcd1', claude.path]) {
    assert.equal(await resolveId(typed), claude);
  }
  assert.equal(await resolveId('abcd2'), codex);
});

test('unknown and ambiguous ids are told apart', async () => {
  for (const typed of ['', 'abc', 'ffff', '../x', '%'])
    assert.is((await failure(typed)).code, 'unknown_id');
  const { code, message } = await failure('abcd');
  assert.is(code, 'ambiguous_id');
  assert.ok(message.includes(claude.id) && message.includes(codex.id));
});

test('one id in two project folders is never guessed', async () => {
  const [a] = ['/a', '/b'].map((cwd) => claudeLog({ id: uuid('eeee0000'), cwd }).save());
  assert.is((await failure(a.id)).code, 'ambiguous_id');
  assert.equal(await resolveId(a.path), a);
});

for (const version of [1, 2]) {
  test(`T3 Code's store ${version} leads to the agent's transcript, or to its own messages`, async () => {
    const messages = [
      ['system', 'rules'],
      ['user', 'why?'],
      ['assistant', 'because'],
      ['assistant', 'and', 1],
    ];
    const path = t3Store(version, [
      { id: 'thread-a', driver: 'claudeAgent', nativeId: claude.id, worktree: '/work/tree' },
      { id: 'thread-b', driver: 'codex', nativeId: codex.id },
      { id: 'thread-c', driver: 'codex', nativeId: codex.id, deleted: '2026-01-01' },
      { id: 'thread-d', driver: 'claudeAgent', nativeId: uuid('99999999'), messages },
      { id: claude.id, driver: 'claudeAgent', nativeId: claude.id },
    ]);
    const before = fs.readFileSync(path);
    const [a, b] = [await resolveId('thread-a'), await resolveId('thread-b')];
    assert.equal([a.path, a.t3.cwd, a.t3.model], [claude.path, '/work/tree', 't3-model']);
    assert.equal([b.path, b.t3.cwd], [codex.path, '/work/t3']);
    assert.is((await resolveId(claude.id)).path, claude.path);
    assert.is((await failure('thread-c')).code, 'unknown_id');
    assert.is((await failure('thread')).code, 'ambiguous_id');
    assert.is((await failure('thread-d')).code, 'unreadable');
    const { records } = await readDialogue(
      await findReadable(nothingOpen, 'thread-d', { cwd: '/' }),
    );
    assert.equal(
      records.map(({ text }) => text),
      ['why?', 'because'],
    );
    assert.ok(before.equals(fs.readFileSync(path)));
  });
}

test('the newer store hides the stale one', async () => {
  t3Store(1, [{ id: 'thread-a', driver: 'claudeAgent', nativeId: claude.id }]);
  t3Store(2, [{ id: 'thread-a', driver: 'codex', nativeId: codex.id }]);
  assert.is((await resolveId('thread-a')).provider, 'codex');
});

test('a broken store is unreadable, and stops no whole native id', async () => {
  fs.writeFileSync(t3Store(2, []), 'not a database, and long enough to be looked at'.repeat(9));
  assert.is((await failure('thread-a')).code, 'unreadable');
  assert.equal(await resolveId(codex.id), codex);
});

test.run();
