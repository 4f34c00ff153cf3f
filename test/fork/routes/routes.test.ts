import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { claudeLog, codexLog, jsonl, TOKEN } from '../../support/records.ts';
import { inSandbox } from '../../support/sandbox.ts';
import { forkOf } from '../../support/scene.ts';

const PRIVATE = /ghp_|hidden-thought|injected-rules/;
const SELECTOR = /Select the records/;

function claudeSource(box) {
  const log = claudeLog({ home: box.home, cwd: box.project });
  log.user('injected-rules', { isMeta: true });
  log.user('first "ask"\n😀\u2028end');
  log.reply({ type: 'thinking', thinking: 'hidden-thought' });
  log.call('a', { command: 'cat token' });
  log.result('a', `it is ${TOKEN}`);
  log.reply('first answer');
  log.turn('second ask', 'second answer');
  return log;
}

function codexSource(box) {
  const log = codexLog({ home: box.home, cwd: box.project });
  log.say('developer', 'injected-rules');
  log.turn('first ask', () => {
    log.item({ type: 'reasoning', summary: [{ text: 'hidden-thought' }] });
    log.item({ type: 'custom_tool_call', name: 'apply.patch', call_id: 'a', input: 'the patch' });
    log.item({ type: 'custom_tool_call_output', call_id: 'a', output: `it is ${TOKEN}` });
  });
  return log.save();
}

const plan = async (box, { id }, ...args) => {
  const { stdout } = await box.run(['that', 'a', '--from', id, '--dry-run', '--json', ...args]);
  const { route, error } = JSON.parse(stdout);
  return route ?? error.code;
};

test(
  'direct sends every public record, exactly as the dry run shows it',
  inSandbox(async (box) => {
    const source = claudeSource(box).save();
    const { packet, masked } = await plan(box, source, '--route', 'direct');
    assert.is(
      packet.slice(packet.indexOf('===')),
      [
        '=== 1 user\nfirst "ask"\n😀\u2028end',
        '=== 2 tool call: Bash\n{"command":"cat token"}',
        '=== 3 tool result of 2\nit is [secret masked]',
        '=== 4 assistant\nfirst answer',
        '=== 5 user\nsecond ask',
        '=== 6 assistant\nsecond answer',
      ].join('\n'),
    );
    assert.is(masked, 1);
    const shown = await box.run([
      'that',
      'a',
      '--from',
      source.id,
      '--route',
      'direct',
      '--dry-run',
    ]);
    assert.ok(shown.stdout.includes('1 secret masked') && shown.stdout.includes(packet));

    const child = await forkOf(box, source, 'a', '--route', 'direct');
    assert.is(box.model.requests.length, 0);
    const { text } = await child.ask('go on');
    assert.ok(text.includes(packet));
    assert.not.match(text, PRIVATE);
  }),
);

test(
  'direct is refused unless the history is complete and fits the budget, in characters',
  inSandbox(async (box) => {
    const log = claudeSource(box);
    const direct = (source, ...args) => plan(box, source, '--route', 'direct', ...args);
    const source = log.save();
    const size = [...(await direct(source)).packet].length;
    assert.is((await direct(source, '--budget', String(size))).characters, size);
    assert.is(await direct(source, '--budget', String(size - 1)), 'native_required');
    assert.is((await direct(source, '--at', '1')).records, 4);
    assert.is(await plan(box, source, '--budget', '9'), 'usage');
    assert.is(await direct(log.save(`${jsonl(log.records)}{"torn`)), 'native_required');
    assert.is(await direct(log.save(jsonl(log.records.slice(2)))), 'native_required');
    log.turn([{ type: 'image' }], 'a picture');
    const refused = await box.run([
      'that',
      'a',
      '--from',
      log.save().id,
      '--route',
      'direct',
      '--json',
    ]);
    assert.equal([refused.exitCode, JSON.parse(refused.stdout).error.code], [1, 'native_required']);
    assert.equal(await box.json(['queue', '--all']), []);
  }),
);

test(
  'selector sends the chosen records, lets the fork read the rest, and fails closed',
  inSandbox(async (box) => {
    const source = claudeSource(box).save();
    box.model.on(SELECTOR, 'Take the last two.');
    const refused = await box.run([
      'that',
      'a',
      '--from',
      source.id,
      '--route',
      'selector',
      '--json',
    ]);
    assert.equal([refused.exitCode, JSON.parse(refused.stdout).error.code], [1, 'bad_selection']);
    assert.equal(await box.json(['queue', '--all']), []);
    assert.not.match(box.model.requests[0].text, PRIVATE);
    assert.not.ok(box.model.requests[0].body.tools?.length);
    assert.is(
      fs
        .readdirSync(`${box.claudeHome}/projects`, { recursive: true })
        .filter((name) => name.endsWith('.jsonl')).length,
      1,
    );

    box.model.on(SELECTOR, '{"records": [6, 1]}');
    const child = await forkOf(box, source, 'a', '--route', 'selector');
    const { text } = await child.ask('go on');
    assert.match(text, /=== 1 user\n[^=]*=== 6 assistant\nsecond answer/);
    assert.not.match(text, 'first answer');
    const [, file_path] = text.match(/the others, read (.*)/);
    box.model.on(/read the rest/, { tool: 'Read', input: { file_path } }, 'Read.');
    const after = await child.ask('read the rest');
    assert.match(after.text, 'first answer');
    assert.not.match(after.text, PRIVATE);
  }),
);

test(
  'Claude Code continues a Codex thread with its whole public history',
  inSandbox(async (box) => {
    const child = await forkOf(box, codexSource(box), 'a', '--agent', 'claude');
    const { text, body } = await child.ask('go on');
    assert.match(text, /first ask[^]*the patch[^]*it is \[secret masked][^]*re first ask/);
    assert.not.match(text, PRIVATE);
    assert.match(body.model, /^claude-/);
    const blocks = body.messages.flatMap(({ content }) => content);
    const [call, result] = blocks.filter(({ type }) => type?.startsWith('tool_'));
    assert.equal([call.name, result.tool_use_id], ['apply_patch', call.id]);
  }),
);

test.run();
