import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { filesUnder, found, hits, logIn, refusal } from '../search/support.ts';
import { inSandbox } from '../support/sandbox.ts';

const TURNS = [
  {
    id: 't1',
    timestamp: 1_738_314_000_000,
    userMessage: { content: 'Why is the café menu slow?' },
    assistantMessage: {
      content: 'It lacks an index.',
      toolCalls: [
        { id: 'c1', type: 'Bash', parameters: { command: 'explain' }, result: 'seqscan' },
      ],
    },
  },
];
const CLEAN = JSON.stringify(TURNS, null, 2);
const importing = (box, text) => [
  'index',
  '--keyword',
  '--conversation',
  box.write('turns.json', text),
];

test(
  "smart-fork's store is searched where its config says, and is never changed",
  inSandbox(async (box) => {
    box.write('.smart-fork/config.json', { storage: { sessionsDir: '~/.smart-fork/kept' } });
    box.write('.smart-fork/kept/fork-context.json', [{ userMessage: { content: 'APIKEY' } }]);
    box.write('.smart-fork/kept/broken.json', '{"id": ');
    box.write('.smart-fork/kept/session-17.json', {
      id: 'session-17',
      projectPath: '/work/menu',
      summary: 'Slow menu',
      tags: ['postgres'],
      conversationHistory: TURNS,
    });
    const store = () =>
      filesUnder(join(box.home, '.smart-fork')).map((path) => [path, fs.statSync(path).ctimeMs]);
    const before = store();

    const [{ id, title, cwd, source }] = await hits(box, 'postgres');
    assert.equal([id, title, cwd, source], ['session-17', 'Slow menu', '/work/menu', 'smart-fork']);
    assert.equal(await found(box, 'APIKEY'), []);
    assert.match(
      (await box.json(['status'])).problems.join(),
      /^\S*broken\.json:1:8: value expected/,
    );
    await box.json(['forget', id]);
    assert.equal(await found(box, 'postgres'), []);
    assert.equal(store(), before);
  }),
);

test(
  'a file of turns is the same conversation however it was saved',
  inSandbox(async (box) => {
    const listed = await box.json([...importing(box, CLEAN), '-t', 'db']);
    assert.equal(
      [listed.cwd, listed.turns, listed.updated_at],
      [box.project, 1, '2025-01-31T09:00:00.000Z'],
    );
    for (const text of [
      `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
      `// from a script\n${CLEAN.replace(/\}\n\]$/, '},\n]')}`,
      CLEAN.replace('userMessage', 'user_message').replace('"content"', '"Content"'),
      CLEAN.replace('1738314000000', '"2025-01-31T10:00:00+01:00"'),
      CLEAN.replace('1738314000000', '1738314000'),
      `{"conversationHistory": ${CLEAN}}`,
    ]) {
      assert.equal(await box.json(importing(box, text)), listed, text);
    }
    fs.rmSync(join(box.home, 'turns.json'));
    fs.rmSync(join(box.home, '.cache'), { recursive: true });
    assert.equal(await found(box, 'seqscan'), [listed.id]);
  }),
);

test(
  'a wrong file is refused with the place and the cause, and nothing is kept',
  inSandbox(async (box) => {
    const wrong = [
      [CLEAN.replace('"t1",', '"t1"'), /turns\.json:4:5: comma expected/],
      [
        CLEAN.replace('"It lacks an index."', '7'),
        /:9:18: \[0\]\.assistantMessage\.content is 7; expected text/,
      ],
      [CLEAN.replace('userMessage', 'user'), /:2:3: \[0\]\.userMessage is missing/],
      [
        CLEAN.replace('assistantMessage', 'assistant'),
        /:8:18: \[0\]\.assistant .*assistantMessage/,
      ],
      [CLEAN.replace('1738314000000', '"01/02/2025"'), /:4:18: .*timestamp is "01\/02\/2025"/],
      [CLEAN.replace('1738314000000', '"2025-02-30"'), /:4:18: .*timestamp is "2025-02-30"/],
      ['['.repeat(100_000), /turns\.json.*nested/],
      ['[]', /has no turns/],
      ['', /:1:1: the content is missing/],
    ];
    for (const [text, cause] of wrong)
      assert.match((await refusal(box, importing(box, text))).message, cause);

    const args = importing(box, '');
    fs.writeFileSync(args.at(-1), CLEAN, 'latin1');
    assert.match((await refusal(box, args)).message, /turns\.json.*UTF-8/);
    fs.truncateSync(args.at(-1), 101e6);
    assert.match((await refusal(box, args)).message, 'over 100 MB');
    assert.equal(await box.json(['list']), []);
  }),
);

test(
  "export gives smart-fork's shape, which reads back, or Markdown",
  inSandbox(async (box) => {
    const log = logIn(box);
    log.user('Show the readme');
    log.call('c1', { command: 'cat README.md' });
    log.result('c1', '```sh\nmake\n```');
    log.reply('It says to run make.');
    const { id } = log.save();
    await box.json(['index', '--from', id, '-s', 'Readme', '-t', 'docs', '--keyword']);

    const time = Date.parse(log.records[0].timestamp);
    const call = {
      id: 'c1',
      type: 'Bash',
      parameters: { command: 'cat README.md' },
      result: '```sh\nmake\n```',
    };
    const conversationHistory = [
      {
        id: log.records[0].uuid,
        timestamp: time,
        userMessage: { content: 'Show the readme' },
        assistantMessage: { content: 'It says to run make.', toolCalls: [call] },
      },
    ];
    const session = {
      ...{ id, provider: 'claude', projectPath: box.project, projectName: 'project' },
      ...{
        createdAt: time,
        updatedAt: time,
        summary: 'Readme',
        tags: ['docs'],
        conversationHistory,
      },
    };
    assert.equal(JSON.parse((await box.run(['export', id.slice(0, 6)])).stdout), session);

    await box.json(['export', id, '-o', 'out/a.json']);
    const again = await box.json(['index', '--conversation', 'out/a.json', '--keyword']);
    assert.is.not(again.id, id);
    assert.equal([again.title, again.tags], ['Readme', ['docs']]);

    await box.json(['export', id, '-o', 'a.md']);
    const markdown = fs.readFileSync(join(box.project, 'a.md'), 'utf8');
    assert.match(markdown, /^# Readme\n[^]*## Turn 1\n\n\*\*User\*\*\n\nShow the readme/);
    assert.match(markdown, '````\n```sh\nmake\n```\n````');
  }),
);

test.run();
