import fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { launchFromArgv } from '../../../scripts/lib/agents/claude/options.ts';

const cwd = homedir();
for (const folder of ['lib', 'my docs']) fs.mkdirSync(join(cwd, folder));
fs.writeFileSync(join(cwd, 'mine.json'), '{}');
const from = (...words) => launchFromArgv(['claude', ...words], cwd, { joined: false });

test('model, effort and mode are read in either spelling, and the last wins', () => {
  assert.equal(from('--model', 'a', '--model=b', '--effort', 'high', '--permission-mode=plan'), {
    options: [],
    model: 'b',
    effort: 'high',
    permissionMode: 'plan',
  });
});

test("the parent's conversation and first prompt are not inherited", () => {
  const commandLines = [
    ['fix it'],
    ['-c', 'fix it'],
    ['--resume', 'id', '--fork-session', '--session-id', 'id', '--name', 'n', 'fix it'],
    ['-r', '-w', 'tree'],
    ['--init', 'fix it'],
    ['-nalpha'],
    ['-p', '--output-format=json', '--max-turns', '3'],
    ['--', '--dangerously-skip-permissions'],
    ['explain --dangerously-skip-permissions'],
  ];
  for (const words of commandLines) assert.equal(from(...words), { options: [] }, words.join(' '));
  assert.equal(from('--verbose', 'fix it').options, ['--verbose']);
});

test('lists, unknown options and values that look like options are kept', () => {
  const options = [
    ...['--disallowedTools', 'Bash(rm *)', 'Edit', '--tools', ''],
    ...['--not-yet-invented=value', '--nor-this', '--append-system-prompt', '- be brief'],
  ];
  assert.equal(from(...options, 'fix it').options, options);
  assert.equal(from('--settings={"a":"b=c"}').options, ['--settings', '{"a":"b=c"}']);
});

test('an unknown option is given no guessed value', () => {
  assert.equal(from('--not-yet-invented', 'fix it'), {
    options: [],
    unclear: ['--not-yet-invented'],
  });
});

test('paths hold in another folder, and inline JSON is left alone', () => {
  const json = JSON.stringify({ note: 'x'.repeat(5000) });
  assert.equal(from('--add-dir', 'lib', 'my docs', 'gone', '--settings', json).options, [
    ...['--add-dir', join(cwd, 'lib'), join(cwd, 'my docs'), 'gone', '--settings', json],
  ]);
});

test('skipping permissions becomes a mode, which a later change can replace', () => {
  assert.equal(from('--dangerously-skip-permissions'), {
    options: ['--allow-dangerously-skip-permissions'],
    permissionMode: 'bypassPermissions',
  });
});

test('values that ps ran together with what follows them are parted again', () => {
  const words = [
    ...['claude', '--add-dir', 'my docs lib', '--settings', 'mine.json fix it'],
    ...['--mcp-config', '{"a": 1}', '--model', 'opus fix it'],
  ];
  assert.equal(launchFromArgv(words, cwd, { joined: true }), {
    model: 'opus',
    options: [
      ...['--add-dir', join(cwd, 'my docs'), join(cwd, 'lib')],
      ...['--settings', join(cwd, 'mine.json'), '--mcp-config', '{"a": 1}'],
    ],
  });
});

test('where words run together, a permission that a prompt only mentions is not inherited', () => {
  const joined = (...words) => launchFromArgv(words, cwd, { joined: true });
  const rest = ['--dangerously-skip-permissions', '--add-dir', 'lib', '--disallowedTools', 'Bash'];
  assert.equal(joined('/bin/claude explain', ...rest), {
    options: ['--disallowedTools', 'Bash'],
    doubted: ['--dangerously-skip-permissions', '--add-dir'],
  });
  assert.is(joined('/bin/claude', ...rest).permissionMode, 'bypassPermissions');
  assert.is(joined('claude fix it', '--permission-mode', 'plan').permissionMode, 'plan');
});

test.run();
