import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { codexForkOf, codexNamed, codexThread, startCodex } from '../../support/codex.ts';
import { startModel } from '../../support/model.ts';
import { claudeLog, TOKEN } from '../../support/records.ts';
import { folderAt, repositoryAt } from '../../support/repository.ts';
import { inSandbox } from '../../support/sandbox.ts';
import { nodeNamed } from '../../support/scene.ts';
import { t3Store } from '../../support/t3.ts';

const PRIVATE = /ghp_|hidden-thought|injected-rules/;

function claudeSource(box) {
  const log = claudeLog({ home: box.home, cwd: box.project });
  log.user('injected-rules', { isMeta: true });
  log.user('first "ask" 😀\u2028end');
  log.reply({ type: 'thinking', thinking: 'hidden-thought' });
  log.call('a', { command: 'cat token' });
  log.result('a', `it is ${TOKEN}`);
  log.reply('first answer');
  return log;
}

test(
  'a fork in a worktree works there, and diff and merge bring its code and its words back',
  inSandbox(async (box) => {
    const repository = repositoryAt(box.project, { 'a.txt': 'one\n' });
    const parent = await codexThread(box);
    await parent.skill('$fork-that try --worktree');
    const fork = await codexNamed(box, 'try');
    const { cwd } = await nodeNamed(box, 'try');
    box.model.on(/change it/, () => {
      folderAt(cwd).write({ 'a.txt': 'two\n' });
      return 'Two is the better number.';
    });
    const { text } = await fork.ask('change it');
    const granted = text.match(/<permission_profile[^]*?<\/permission_profile>/g).at(-1);
    assert.ok(granted.includes(`"write"><path>${cwd}<`));
    assert.not.ok(granted.includes(`"write"><path>${box.project}<`));

    assert.match(await parent.skill('$fork-diff try'), /change it[^]*a\.txt/);
    assert.is(repository.read('a.txt'), 'one\n');
    await parent.skill('$merge try');
    assert.is(repository.read('a.txt'), 'two\n');
    assert.is(box.model.requests.length, 2);
    assert.match((await parent.ask('what came of it?')).text, 'Two is the better number.');
  }),
);

test(
  '$fork ID gives the model the messages once, whole, and says what was left out',
  inSandbox(async (box) => {
    const pane = await codexThread(box);
    const { id } = claudeSource(box).save();
    t3Store(2, [{ id: 'thread-a', driver: 'claudeAgent', nativeId: id }], box.home);
    assert.match(await pane.skill('$fork thread-a'), /Attached 2 messages[^]*1 tool call/);
    assert.match(await pane.skill('$fork nothing'), '"nothing" is no');
    assert.is(box.model.requests.length, 1);
    const first = await pane.ask('what was that?');
    assert.match(first.text, '=== 1 user\nfirst "ask" 😀\u2028end\n=== 2 assistant\nfirst answer');
    assert.not.match(first.text, PRIVATE);
    assert.is(first.body.model, box.model.requests[0].body.model);

    const long = claudeLog({ home: box.home });
    for (let at = 1; at <= 200; at++) long.turn(`ask ${at}`, `${'word '.repeat(10)}漢 ${at}.`);
    const { packet, inline } = await box.json(['attach', long.save().id, '--from', pane.id]);
    const { text } = await pane.ask('and that?');
    assert.ok(text.includes(packet.trim()));
    assert.match(packet, `The first ${400 - inline} messages did not fit`);
    assert.is(text.split('first answer').length, 2);
  }),
);

test(
  'Codex continues a Claude Code conversation, and takes both packet routes',
  inSandbox(async (box) => {
    await codexThread(box, { prompt: '' });
    const fork = await codexForkOf(box, claudeSource(box).save(), 'a', '--agent', 'codex');
    await fork.shows(/first answer/);
    const { text, body } = await fork.ask('go on');
    assert.match(text, /first "ask" 😀\u2028end[^]*cat token[^]*\[secret masked][^]*first answer/);
    assert.not.match(text, PRIVATE);
    assert.match(text, 'You are Codex');
    const [call, result] = body.input.filter(({ call_id }) => call_id);
    assert.equal([call.name, result.call_id], ['Bash', call.call_id]);

    const direct = ['--route', 'direct'];
    const { route } = await box.json(['that', 'b', '--from', fork.id, '--dry-run', ...direct]);
    assert.is(route.records, 6);
    const whole = await (await codexForkOf(box, fork, 'b', ...direct)).ask('in b');
    assert.ok(whole.text.includes(route.packet));
    assert.not.match(route.packet, /You are Codex|sandbox_mode|environment_context|the fork "a"/);
    assert.is(box.model.requests.length, 2);

    box.model.on(/Select the records/, '{"records": [4]}');
    const chosen = await (await codexForkOf(box, fork, 'c', '--route', 'selector')).ask('in c');
    assert.match(chosen.text, '=== 4 assistant\nfirst answer');
    assert.not.match(chosen.text, 'cat token');
  }),
);

test(
  "a fork and its selector talk to the parent's own model service, not the default one",
  inSandbox(async (box) => {
    const own = await startModel();
    try {
      const service = `name = "own"\nbase_url = "${own.url}/v1"\nwire_api = "responses"`;
      box.write(
        '.codex/own.config.toml',
        `model_provider = "own"\n[model_providers.own]\n${service}`,
      );
      await codexThread(box, { prompt: '' });
      const near = { ...box, model: own };
      const parent = await (await startCodex(near, { args: ['--profile', 'own'] })).ready();
      await parent.ask('for my own model only');
      own.on(/Select the records/, '{"records": [1]}');
      for (const route of ['native', 'selector']) {
        const fork = await codexForkOf(near, parent, route, '--route', route);
        assert.match((await fork.ask('go on')).text, 'for my own model only');
      }
      assert.is(box.model.requests.length, 0);
    } finally {
      own.stop();
    }
  }),
);

test.run();
