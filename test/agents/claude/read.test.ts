import fs from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readConversation, readHeader } from '../../../scripts/lib/agents/read.ts';
import { claudeLog, jsonl, outline } from '../../support/records.ts';

const read = (log) => readConversation(log.save());
const prompts = ({ turns }) => turns.map(({ prompt }) => prompt);

function compact(log) {
  log.add({
    type: 'system',
    subtype: 'compact_boundary',
    parentUuid: null,
    logicalParentUuid: log.leaf,
  });
  log.user('the summary', { isCompactSummary: true });
}

test('after any mix of turns, parallel calls, rewinds and compactions, each turn ends where it should', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.constantFrom('plain', 'tools', 'rewind', 'compact'), fc.nat()), {
        maxLength: 14,
      }),
      async (steps) => {
        const log = claudeLog();
        const live = [];
        for (const [at, [step, number]] of steps.entries()) {
          if (step === 'rewind' && live.length > 0)
            log.leaf = live.splice(number % live.length)[0].parent;
          if (step === 'compact' && live.length > 0) compact(log);
          const turn = { parent: log.leaf, entries: [`ask ${at}`] };
          log.user(`ask ${at}`);
          if (step === 'tools') {
            const calls = [log.call('a'), log.call('b')];
            for (const [index, id] of ['a', 'b'].entries()) {
              log.leaf = calls[index];
              log.result(id, `out ${id}`);
            }
            turn.entries.push('call a', 'call b', 'out a', 'out b');
          }
          log.reply(`done ${at}`);
          turn.entries.push(`done ${at}`);
          live.push(turn);
        }
        const transcript = log.save();
        const whole = await readConversation(transcript);
        const expected = live.map(({ entries }) => entries);
        assert.equal(outline(whole), expected);
        assert.ok(whole.whole);
        for (const { number, end } of whole.turns) {
          assert.equal(
            outline(await readConversation(transcript, { upTo: end })),
            expected.slice(0, number),
          );
        }
      },
    ),
    { seed: 3, numRuns: 100 },
  ));

test('a field of any type, in any record, never fails the file', () =>
  fc.assert(
    fc.asyncProperty(
      fc.constantFrom(
        'message',
        'uuid',
        'parentUuid',
        'cwd',
        'timestamp',
        'type',
        'content',
        'attachment',
        'toolUseResult',
      ),
      fc.jsonValue({ maxDepth: 2 }),
      fc.nat(1),
      async (field, value, at) => {
        const log = claudeLog();
        log.turn('one');
        log.turn('two');
        (field === 'content' ? log.records[at].message : log.records[at])[field] = value;
        assert.equal(outline(await read(log)).at(-1), ['two', 're two']);
      },
    ),
    { seed: 4, numRuns: 200 },
  ));

test('injected context, reasoning and local commands are not entries', async () => {
  const log = claudeLog();
  log.user('caveat', { isMeta: true });
  log.user('<command-name>/model</command-name><command-args>opus</command-args>');
  log.user('<local-command-stdout>Set model</local-command-stdout>');
  log.user([
    { type: 'text', text: '<ide_opened_file>a.ts</ide_opened_file>' },
    { type: 'text', text: '<system-reminder>\nrules\n</system-reminder>' },
    { type: 'image' },
    { type: 'text', text: '<div>why?</div>' },
  ]);
  log.reply({ type: 'thinking', thinking: 'hidden' });
  log.call('a');
  log.result('a', 'out\n\n<system-reminder>\nmore rules\n</system-reminder>');
  log.add({
    type: 'attachment',
    attachment: { type: 'queued_command', commandMode: 'prompt', prompt: 'and this' },
  });
  log.user('<task-notification>done</task-notification>');
  log.reply('because');
  log.user(
    '<command-message>review</command-message><command-name>/review</command-name><command-args>12</command-args>',
  );
  log.user('the skill', { isMeta: true });
  log.reply('fine');
  log.user('<bash-input>ls</bash-input>');
  const shell = log.leaf;
  log.user('<bash-stdout>a.ts</bash-stdout><bash-stderr></bash-stderr>');
  assert.equal(outline(await read(log)), [
    ['[attachment]\n<div>why?</div>', 'call a', 'out', 'and this', 'because'],
    ['/review 12', 'fine'],
    ['!ls', `call ${shell}`, 'a.ts'],
  ]);
});

test('only a trailing last-prompt picks the branch', async () => {
  const log = claudeLog();
  const leafUuid = log.turn('one');
  log.records.push({ type: 'last-prompt', leafUuid });
  log.turn('two');
  assert.equal(prompts(await read(log)), ['one', 'two']);
  log.records.push({ type: 'last-prompt', leafUuid });
  assert.equal(prompts(await read(log)), ['one']);
});

test('a record may precede its parent, or have lost it', async () => {
  const log = claudeLog();
  ['one', 'two', 'three'].forEach((prompt) => log.turn(prompt));
  const [a, b, c, d, e, f] = log.records;
  const conversation = await readConversation(
    log.save(`${jsonl([b, a, c])}${JSON.stringify(d).slice(0, 50)}\n${jsonl([f, e])}`),
  );
  assert.equal(outline(conversation), [['one', 're one'], ['two'], ['three', 're three']]);
  assert.is(conversation.skippedLines, 1);
});

test('compaction keeps the earlier turns, and a fork made after it is not whole', async () => {
  const log = claudeLog();
  log.turn('one');
  compact(log);
  log.turn('two');
  assert.equal((await read(log)).compactions, [{ afterTurn: 1, summary: 'the summary' }]);
  log.records.splice(0, 2);
  const fork = await read(log);
  assert.equal([prompts(fork), fork.whole], [['two'], false]);
});

test('a turn is complete once its reply ends or is interrupted, and counts each reply once', async () => {
  const log = claudeLog();
  const usage = { input_tokens: 3, cache_read_input_tokens: 7, output_tokens: 5 };
  log.user('one');
  log.reply('looking', { id: 'm', usage, stop_reason: 'tool_use' });
  log.reply({ type: 'tool_use', id: 'a', name: 'Bash', input: {} }, { id: 'm', usage });
  const [turn] = (await read(log)).turns;
  assert.equal([turn.complete, turn.tokens], [false, { input: 10, output: 5 }]);
  log.user('[Request interrupted by user for tool use]');
  assert.equal(
    (await read(log)).turns.map(({ complete }) => complete),
    [true],
  );
});

test('title, folder, header and subagents', async () => {
  const log = claudeLog({ cwd: '/work/app' });
  log.user('one', { cwd: '/work/before' });
  log.reply('re one');
  log.user('two', { cwd: '/work/app/src' });
  log.records.push(
    { type: 'custom-title', customTitle: 'Mine' },
    { type: 'ai-title', aiTitle: 'Theirs' },
  );
  const transcript = log.save();
  const agent = claudeLog();
  agent.user('the task', { isSidechain: true });
  const path = join(dirname(transcript.path), transcript.id, 'subagents/agent-a1.jsonl');
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, jsonl(agent.records));

  const { title, cwd, subagents } = await readConversation(transcript);
  assert.equal([title, cwd, subagents], ['Mine', '/work/app', [path]]);
  assert.equal(prompts(await readConversation({ ...transcript, path })), ['the task']);
  const { firstPrompt, model } = await readHeader(transcript);
  assert.equal([firstPrompt, model], ['one', 'claude-test']);
});

test('a teammate belongs to its lead, also once the team has gone', async () => {
  const lead = claudeLog();
  lead.turn('form a team');
  const { id } = lead.save();
  const mate = claudeLog();
  mate.user('the task', { teamName: `session-${id.slice(0, 8)}` });
  assert.is((await readConversation(mate.save())).subagentOf, id);
});

test('an empty file has no turns, and a missing one is unreadable', async () => {
  const transcript = claudeLog().save();
  assert.equal((await readConversation(transcript)).turns, []);
  fs.rmSync(transcript.path);
  assert.is(await readConversation(transcript).catch(({ code }) => code), 'unreadable');
});

test.run();
