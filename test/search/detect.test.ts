import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { jsonl } from '../support/records.ts';
import { inSandbox } from '../support/sandbox.ts';
import { forked, found, hits, logIn, refusal, rolloutIn, said } from './support.ts';

const marked = ({ snippet, highlights }) => highlights.map((range) => snippet.slice(...range));

test(
  'ids, error codes, paths and identifiers are found before what only has their parts',
  inSandbox(async (box) => {
    const wanted = {
      'ab-9x4k': said(box, 'Close ticket ab-9x4k once the release is out').id,
      'src/auth/jwt.ts': said(box, 'Why does src/auth/jwt.ts reject fresh tokens?').id,
      'user by id': said(box, 'Make getUserById return null').id,
    };
    const log = logIn(box);
    log.user('Run the suite');
    log.call('a');
    log.result('a', `${'ok passes\n'.repeat(500)}read ECONNRESET at TCP.onStreamRead`);
    wanted.ECONNRESET = log.save().id;
    wanted.getUserById = wanted.getuserbyid = wanted['user by id'];
    said(box, ['The ab test of 9x4k and ab again', 'Every user has an id. The id names a user.']);
    said(box, ['Move jwt and auth out of src', 'ts files in src: auth and jwt, jwt and auth']);

    for (const [query, id] of Object.entries(wanted))
      assert.is((await found(box, query))[0], id, query);
  }),
);

test(
  'part of a Chinese run, full-width letters and words without their accents are found',
  inSandbox(async (box) => {
    const chinese = said(box, '请修复数据库连接池泄漏的问题').id;
    const wide = said(box, 'ＫＵＢＥＲＮＥＴＥＳ の設定').id;
    const accented = said(box, 'Update my résumé').id;
    said(box, '池塘里的数字连起来');
    const [hit, ...others] = await hits(box, '连接池');
    assert.equal([hit.id, marked(hit), others], [chinese, ['连接池'], []]);
    assert.equal(await found(box, 'kubernetes'), [wide]);
    for (const query of ['resume', 'ｒｅｓｕｍｅ', 'résumé'.normalize('NFD')])
      assert.equal((await hits(box, query)).map(marked), [['résumé']], query);
    assert.equal(await found(box, 'RÉSUMÉ'), [accented]);
  }),
);

test(
  "new turns, the end of a long file and a subagent's file are found under the conversation",
  inSandbox(async (box) => {
    const filler = Array.from({ length: 400 }, (_, at) => `step ${at} ${'and more '.repeat(200)}`);
    const { id, path, log } = said(box, [...filler, `${'so '.repeat(9000)}marmalade`]);
    assert.equal(
      (await hits(box, 'marmalade')).map((hit) => [hit.id, hit.turn]),
      [[id, 401]],
    );

    log.turn('and now quince');
    log.save();
    assert.equal(
      (await hits(box, 'quince')).map((hit) => [hit.id, hit.turn]),
      [[id, 402]],
    );

    const subagent = logIn(box);
    subagent.turn('Look around', 'I found a gooseberry');
    const records = subagent.records.map((record) => ({ ...record, isSidechain: true }));
    box.write(join(dirname(path), id, 'subagents/agent-a1.jsonl'), jsonl(records));
    assert.equal(await found(box, 'gooseberry'), [id]);
    fs.rmSync(dirname(path), { recursive: true });
    assert.equal(await found(box, 'gooseberry'), [id]);
  }),
);

test(
  "a Codex subagent's thread counts for the one that ran it",
  inSandbox(async (box) => {
    const parent = rolloutIn(box);
    parent.turn('Split the work');
    const { id } = parent.save();
    const source = { subagent: { thread_spawn: { parent_thread_id: id } } };
    const child = rolloutIn(box, { meta: { source } });
    child.turn('Count the lingonberries');
    child.save();
    assert.equal(await found(box, 'lingonberry'), [id]);
    assert.equal(
      (await box.json(['list'])).map((listed) => listed.id),
      [id],
    );
  }),
);

test(
  'rewound turns, injected context and hidden reasoning are not searchable',
  inSandbox(async (box) => {
    const log = logIn(box);
    const start = log.turn('Pick a fruit');
    log.user('Remember the durian', { isMeta: true });
    log.reply({ type: 'thinking', thinking: 'perhaps a lychee' });
    log.turn('Take the papaya');
    const { id } = log.save();
    assert.equal(await found(box, 'papaya'), [id]);
    for (const word of ['durian', 'lychee']) assert.equal(await found(box, word), []);

    log.leaf = start;
    log.turn('Take the guava');
    log.save();
    assert.equal([await found(box, 'papaya'), await found(box, 'guava')], [[], [id]]);
  }),
);

test(
  'ten forks that share the matching turn are one hit, and their text is stored once',
  inSandbox(async (box) => {
    const parent = said(box, ['The websocket drops after a minute', 'Look at the proxy']);
    const chunks = async () => (await box.json(['status'])).index.chunks;
    const before = await chunks();
    const forks = Array.from({ length: 10 }, (_, at) => forked(box, parent, [`try idea${at}`]));

    const [hit, ...others] = await hits(box, 'websocket drops');
    assert.equal([hit.id, others], [parent.id, []]);
    assert.equal(hit.forks.map(({ id }) => id).sort(), forks.map(({ id }) => id).sort());
    assert.is(await chunks(), before + 20);
    assert.equal(await found(box, 'idea7'), [forks[7].id]);
    assert.match((await box.run(['detect', 'websocket'])).stdout, '+10 forks');
  }),
);

test(
  'nonsense gets no hits, and what FTS5 would take for syntax is plain text',
  inSandbox(async (box) => {
    const both = said(box, 'apples or pears, and not plums').id;
    said(box, 'applesauce');
    for (const query of ['xqzzt vrrkl', '"', '*', '-', '()', '🙂'])
      assert.equal(await found(box, query), [], query);
    for (const query of [
      '"apples',
      'apples*',
      '-apples',
      'apples NOT plums',
      'apples OR',
      'NEAR(apples pears)',
      '^apples:',
      "apples'; --",
    ])
      assert.equal(await found(box, query), [both], query);
    const { exitCode, stdout } = await box.run(['detect', 'xqzzt']);
    assert.equal([exitCode, stdout], [0, 'No conversation matches.']);
    assert.match((await refusal(box, ['detect', 'a'.repeat(10_001)])).message, 'at most 10000');
  }),
);

test(
  'U+2028, characters across read and chunk boundaries, and emoji at a cut come out whole',
  inSandbox(async (box) => {
    const { id } = said(box, [
      'first\u2028second \x1b[31mred\x07\0 nul',
      `${'语'.repeat(200_000)}尾巴`,
    ]);
    const family = '👩‍👩‍👧';
    said(box, `${family.repeat(300)} tangerine ${family.repeat(300)}`);
    const [hit] = await hits(box, 'second');
    assert.equal([hit.id, hit.snippet], [id, 'first second red nul']);
    assert.equal(await found(box, '尾巴'), [id]);
    const { conversationHistory } = await box.json(['export', id]);
    assert.is(conversationHistory[1].userMessage.content, `${'语'.repeat(200_000)}尾巴`);

    const [{ title, snippet }] = await hits(box, 'tangerine');
    assert.match(title, new RegExp(`^(${family})+…$`, 'u'));
    assert.match(snippet, 'tangerine');
    assert.not.match(snippet, /\p{Surrogate}|\ufffd/u);
  }),
);

test(
  'every project is searched, the current one first, and the filters narrow',
  inSandbox(async (box) => {
    const here = said(box, 'Rotate the signing keys').id;
    const recent = logIn(box, { cwd: '/work/billing/api' });
    recent.user('Rotate the signing keys');
    recent.add({
      ...recent.records[0],
      uuid: 'r',
      parentUuid: recent.leaf,
      type: 'assistant',
      timestamp: new Date().toISOString(),
      message: { role: 'assistant', content: 'Done.' },
    });
    const there = recent.save().id;
    const rollout = rolloutIn(box, { cwd: '/work/billing2' });
    rollout.turn('Are the keys used for signing safe to rotate?');
    const codex = rollout.save().id;
    const ask = (...flags) => found(box, 'rotate the signing keys', ...flags);

    assert.equal(await ask(), [here, there, codex]);
    assert.equal(await ask('--all'), [there, here, codex]);
    assert.equal(await ask('--project', '.'), [here]);
    assert.equal(await ask('-p', '/work/billing/'), [there]);
    assert.equal(await ask('-p', 'Billing'), [there]);
    assert.equal(await ask('--agent', 'codex'), [codex]);
    assert.equal(await ask('--since', '2h'), [there]);
    assert.equal(await ask('-n', '1'), [here]);
    const { score } = (await hits(box, 'rotate the signing keys'))[1];
    assert.equal(await ask('--threshold', String(score)), [here, there]);
    assert.is((await refusal(box, ['detect', 'keys', '--since', '2025-02-30'])).exitCode, 2);
  }),
);

test(
  'words that are in thousands of chunks still rank, and a high limit is filled',
  inSandbox(async (box) => {
    const many = (text) => Array.from({ length: 60 }, (_, at) => `${text} ${at}`);
    for (let at = 0; at < 80; at++) said(box, many(at % 2 ? 'run the tests' : 'fix the build'));
    const { id } = said(box, ['fix the build and its tests', 'then the mirror']);
    assert.is((await found(box, 'tests build fix'))[0], id);
    assert.is((await found(box, 'mirror tests'))[0], id);
    assert.is((await found(box, 'tests', '-n', '40')).length, 40);
  }),
);

test(
  "with no query it goes by a conversation's last turns, and leaves out its own family",
  inSandbox(async (box) => {
    const related = said(box, 'The postgres migration locks the orders table').id;
    said(box, 'Center the logo');
    const current = said(box, 'Why does the migration lock the orders table?');
    forked(box, current, ['go on']);
    const ids = (list) => list.map(({ id }) => id);
    assert.equal(ids(await box.json(['detect', '--from', current.id])), [related]);
    assert.equal(ids((await box.json(['status', '--from', current.id])).related), [related]);
    assert.is((await refusal(box, ['detect'])).code, 'no_conversation');
  }),
);

test(
  'a conversation about a subject beats one that only listed its commit, and weak words are not marked',
  inSandbox(async (box) => {
    const about = logIn(box);
    about.turn('Uploads keep failing on a timeout', 'Each upload now has a retry after a timeout.');
    const lister = logIn(box);
    lister.user('Center the logo');
    lister.call('a', { command: 'git log --oneline' });
    lister.result('a', 'ab12cd3 Retry uploads after a timeout\nfe45dc6 Start');
    const ids = [about.save().id, lister.save().id];
    assert.equal(await found(box, 'Retry uploads after a timeout'), [ids[0]]);
    assert.equal(await found(box, 'ab12cd3'), [ids[1]]);

    said(
      box,
      Array.from({ length: 30 }, (_, at) => `fix number ${at}`),
    );
    said(box, 'That thing kept breaking, so fix it, because the websocket closes');
    const [hit] = await hits(box, 'the thing we kept trying to fix because of the websocket');
    assert.equal(marked(hit), ['websocket']);
  }),
);

test.run();
