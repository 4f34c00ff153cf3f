import fs from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { codexNamed, codexThread } from '../support/codex.ts';
import { until } from '../support/poll.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation, paneNamed } from '../support/scene.ts';
import { standIn } from '../support/stand-in.ts';
import { lettersTo } from '../support/talk.ts';
import { dataFile, found, hits, said } from './support.ts';

test(
  'a turn is archived unasked, and is found and forked after the transcript is deleted',
  inSandbox(async (box) => {
    const prompt = 'The scheduler starves the queue. Give the scheduler a fair queue.';
    const pane = await conversation(box, { prompt, env: { FORKMUX_BACKGROUND_INDEXING: 'true' } });
    await pane.ask('now the kumquat');
    const id = pane.session().sessionId;
    const copy = dataFile(box, 'archive', id, `${id}.jsonl.gz`);
    await until(
      () =>
        fs.existsSync(copy) &&
        gunzipSync(fs.readFileSync(copy)).includes('reply to: now the kumquat'),
    );
    const topics = await until(
      async () => {
        const [{ topics }] = await box.json(['list']);
        return topics.length > 0 && topics;
      },
      undefined,
      { every: 500 },
    );
    assert.equal(topics.slice(0, 2).sort(), ['queue', 'scheduler']);

    await box.killServer();
    fs.rmSync(join(box.claudeHome, 'projects'), { recursive: true });
    const [hit] = await hits(box, 'scheduler');
    assert.equal([hit.id, hit.source, hit.turns], [id, 'archive', 2]);

    const whole = await box.json(['to', '1', '--wait']);
    assert.match(
      (await box.pane(whole.pane_id).ask('go on')).text,
      /fair queue[^]*reply to: now the kumquat/,
    );
    const early = await box.json(['to', id, '--at', '1', '--wait']);
    const { text } = await box.pane(early.pane_id).ask('start over');
    assert.match(text, 'fair queue');
    assert.not.match(text, 'kumquat');
    assert.equal(await found(box, 'scheduler'), [id]);
  }),
);

test(
  'a Codex thread is found and forked after its rollout is deleted',
  inSandbox(async (box) => {
    await codexThread(box);
    await box.killServer();
    const [{ id }] = await hits(box, 'kumquat');
    fs.rmSync(join(box.home, '.codex/sessions'), { recursive: true });
    const [hit] = await hits(box, 'kumquat');
    assert.equal([hit.id, hit.provider, hit.source], [id, 'codex', 'archive']);

    await box.json(['to', '1', '--name', 'again']);
    const { text } = await (await codexNamed(box, 'again')).ask('go on');
    assert.match(text, 'reply to: the secret word is kumquat');
  }),
);

test(
  'the slash commands label, list, relate and find, at no cost in requests',
  inSandbox(async (box) => {
    said(box, 'The kumquat harvest is a secret');
    const pane = await conversation(box);
    await pane.type(`/index-session --summary "Fruit that's secret" --tags citrus,spy`);
    await pane.shows(/Indexed Fruit that's secret: 1 turn, tagged citrus, spy/);
    await pane.type('/list-sessions');
    await pane.shows(/Fruit that's secret +#citrus #spy/);
    await pane.type('/fork-status');
    await pane.shows(
      /Archive +2 conversations[^]*Related to this conversation\s+1\. The kumquat harvest/,
    );
    await pane.type(`/fork-detect what's that "citrus`);
    await pane.shows(/1\. Fruit that's secret[^]*citrus[^]*\/fork-to N/);
    assert.is(box.model.requests.length, 1);
  }),
);

test(
  'a download that fails after /fork-index has answered is told with the next prompt',
  inSandbox(async (box) => {
    const pane = await conversation(box);
    await pane.type('/fork-index --all');
    await pane.shows(/Vectors +being made in the background/);
    await until(() => lettersTo(box, `${pane.session().sessionId}.user`).length > 0);
    await pane.ask('go on');
    await pane.shows(/Cannot download/);
  }),
);

test(
  'a file of turns is forked like any other conversation',
  inSandbox(async (box) => {
    const toolCalls = [{ type: 'read file', parameters: { path: 'a' }, result: { size: 41 } }];
    const file = box.write('turns.json', [
      {
        userMessage: { content: 'Graft the pears' },
        assistantMessage: { content: 'On quince.', toolCalls },
      },
      { userMessage: { content: 'And the apples?' } },
    ]);
    await box.json(['index', '--conversation', file, '--keyword']);
    await hits(box, 'quince');
    await box.json(['to', '1']);
    const { text } = await (await paneNamed(box, 'graft-the-pears')).ask('go on');
    assert.match(text, /Graft the pears[^]*41[^]*On quince[^]*And the apples/);
  }),
);

test(
  'on a terminal, index shows a bar and detect forks the hit that is picked',
  inSandbox(async (box) => {
    standIn(box);
    said(box, 'websocket');
    const second = said(box, 'The socket of the other websocket thing').id;
    const shell = await box.open();
    const recording = join(box.base, 'recording');
    await box.tmux('pipe-pane', '-t', shell.id, `cat > ${recording}`);
    await shell.type('forkmux index --all --keyword');
    await shell.shows(/3 conversations new or changed/);
    await until(() => /░.*Reading conversations 1 of 3/.test(fs.readFileSync(recording, 'utf8')));

    await shell.type('forkmux detect websocket; echo left $?');
    await shell.shows(/Fork which one/);
    await shell.keys('Escape');
    await shell.shows(/left 0/);
    assert.equal(await box.json(['queue', '--all']), []);

    await shell.type('clear; forkmux search websocket');
    await shell.shows(/● 1\. websocket/);
    await shell.keys('Down', 'Enter');
    const fork = await shell.until(async () =>
      (await box.json(['queue', '--all'])).find(({ parent }) => parent),
    );
    assert.is(fork.parent, second);
  }),
);

test.run();
