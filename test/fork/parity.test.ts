/** The client's own fork is the floor: ours must send what it sends, and may do no more. */
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { codexForkOf, codexThread, rolloutOf, setUpCodex, startCodex } from '../support/codex.ts';
import { startModel } from '../support/model.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation, forkOf } from '../support/scene.ts';

const READER = '---\nname: reader\ndescription: reads\ntools: Read\n---\nYou only read.\n';

/** `kept` is what the client's own fork has to be given again, since it remembers none of it. */
const CLAUDE = {
  'the defaults': {},
  'a model and an effort': { args: ['--model', 'sonnet', '--effort', 'low'], kept: true },
  'a long context': { args: ['--model', 'sonnet[1m]', '--permission-mode', 'acceptEdits'] },
  'a read-only agent': { args: ['--agent', 'reader'] },
  'few tools and a prompt of its own': {
    args: ['--tools', 'Read,Grep', '--system-prompt', 'Be a pirate.'],
    kept: true,
  },
};

function sentBy({ body, headers, text }) {
  return {
    model: body.model,
    betas: headers['anthropic-beta'].split(',').filter((beta) => beta.includes('1m')),
    effort: body.output_config?.effort,
    tools: body.tools.map(({ name }) => name).sort(),
    system: body.system.slice(1).map(({ text }) => text.replace(/[\da-f-]{36}/g, 'ID')),
    dialogue: text.match(/^(reply to: )?the secret word is kumquat$/gm),
  };
}

const modeOf = async (pane) => (await pane.shows(/(\w+ mode|accept edits) on/))[1];

for (const [name, { args = [], kept }] of Object.entries(CLAUDE)) {
  test(
    `Claude Code with ${name}: our fork is the client's own, open and closed`,
    inSandbox(async (box) => {
      box.write('.claude/agents/reader.md', READER);
      const parent = await conversation(box, { args });
      const { sessionId: id } = parent.session();
      const mode = await modeOf(parent);
      const open = await forkOf(box, parent, 'open');
      await parent.type('/exit');
      await parent.until(async () => !(await parent.exists()));
      const closed = await forkOf(box, { id }, 'closed');
      const own = await box.claude({
        args: [...(kept ? args : []), '--resume', id, '--fork-session'],
      });

      const floor = sentBy(await own.ask('own?'));
      assert.is(floor.dialogue.length, 2);
      for (const fork of [open, closed]) {
        assert.equal(sentBy(await fork.ask('ours?')), floor);
        assert.is(await modeOf(fork), mode);
      }
    }),
  );
}

test(
  'a conversation that forkmux never saw open keeps its agent',
  inSandbox(async (box) => {
    box.write('.claude/agents/reader.md', READER);
    const parent = await box.claude({ args: ['--agent', 'reader'] });
    const { session: id, body } = await parent.ask('hello');
    await box.killServer();
    const fork = await (await forkOf(box, { id }, 'a')).ask('so?');
    assert.equal(fork.body.tools, body.tools);
    assert.not.match(JSON.stringify(body.tools.map(({ name }) => name)), 'Bash');
  }),
);

test(
  "the endpoint that a parent's settings name gets its forks' text, and a dry run sends none",
  inSandbox(async (box) => {
    const other = await startModel();
    try {
      const settings = box.write('other.json', { env: { ANTHROPIC_BASE_URL: other.url } });
      const parent = await box.claude({ args: ['--settings', settings, '--model', 'sonnet'] });
      await parent.type('a private word');
      await parent.shows(/reply to: a private[^]*done \d/);
      other.on(/./, '{"records": [1]}');
      const fork = ['that', 'a', 'go on', '--from', parent.id, '--route', 'selector'];
      await box.json([...fork, '--dry-run']);
      assert.is(other.requests.length, 1);
      await box.json(fork);
      await parent.until(() => other.requests.some(({ prompt }) => prompt === 'go on'));
      assert.is(new Set(other.requests.map(({ body }) => body.model)).size, 1);
      assert.is(box.model.requests.length, 0);
    } finally {
      other.stop();
    }
  }),
);

const CODEX = {
  'the defaults': [],
  'a model and a sandbox': ['-m', 'house-model', '-s', 'read-only', '-a', 'never'],
  'settings of its own': ['-c', 'model_reasoning_effort="low"', '-s', 'workspace-write'],
};

function codexSent(box, { body, text, session }) {
  const turn = rolloutOf(box, session)
    .split('\n')
    .findLast((line) => line.includes('"type":"turn_context"'));
  const { approval_policy, permission_profile } = JSON.parse(turn).payload;
  const { model, reasoning, input } = body;
  const tools = body.tools ?? input.find(({ tools }) => tools).tools;
  const instructions = body.instructions ?? input.find(({ content }) => content).content;
  // Its own fork may list a place twice.
  const { file_system, network } = permission_profile;
  const places = new Set(file_system.entries.map((entry) => JSON.stringify(entry)));
  const dialogue = text.match(/^(reply to: )?the secret word is kumquat$/gm);
  return { model, reasoning, tools, instructions, dialogue, approval_policy, places, network };
}

for (const [name, args] of Object.entries(CODEX)) {
  test(
    `Codex with ${name}: our fork is the client's own, open and closed`,
    inSandbox(async (box) => {
      const parent = await codexThread(box, { args });
      const { session: id } = box.model.requests[0];
      const open = await codexForkOf(box, parent, 'open');
      await box.tmux('kill-pane', '-t', parent.id);
      const closed = await codexForkOf(box, { id }, 'closed');
      const own = await (await startCodex(box, { args: [...args, 'fork', id] })).ready();

      const floor = codexSent(box, await own.ask('own?'));
      assert.is(floor.dialogue.length, 2);
      for (const fork of [open, closed])
        assert.equal(codexSent(box, await fork.ask('ours?')), floor);
    }),
  );
}

test(
  'a thread in an untrusted folder forks, and asks as much in a trusted one',
  inSandbox(async (box) => {
    setUpCodex(box);
    const [config, other] = ['.codex/config.toml', 'other'].map((name) => join(box.home, name));
    fs.mkdirSync(other);
    const untrusted = fs.readFileSync(config, 'utf8').replace('"trusted"', '"untrusted"');
    box.write(config, `${untrusted}[projects."${other}"]\ntrust_level = "trusted"\n`);
    const parent = await startCodex(box);
    await parent.choose(/Open restricted/);
    await (await parent.ready()).ask('the secret word is kumquat');

    const fork = await codexForkOf(box, parent, 'a', '--dir', other);
    await fork.choose(/Open restricted/);
    const sent = codexSent(box, await (await fork.ready()).ask('so?'));
    assert.equal([sent.approval_policy, sent.dialogue.length], ['untrusted', 2]);
  }),
);

test.run();
