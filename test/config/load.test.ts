import fs from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { saveSettings } from '../../scripts/lib/config/edit.ts';
import { loadConfig } from '../../scripts/lib/config/load.ts';

const CONFIG = '.config/forkmux/config.json';
const CONF = '.claude/get-forked.conf';
const SMART_FORK = '.smart-fork/config.json';

let base;
test.before.each(() => {
  process.env.HOME = fs.mkdtempSync(join((base ??= homedir()), 'home-'));
  for (const name of Object.keys(process.env)) if (/^FORK/.test(name)) delete process.env[name];
});

function write(path, text) {
  fs.mkdirSync(dirname(join(homedir(), path)), { recursive: true });
  fs.writeFileSync(join(homedir(), path), text);
}
const read = (path) => fs.readFileSync(join(homedir(), path), 'utf8');
const everything = () => JSON.parse(JSON.stringify(loadConfig()));

test('each layer beats the one below it', () => {
  assert.is(loadConfig().mode, 'session');
  write(CONF, 'FORK_MODE=pane\n');
  assert.is(loadConfig().mode, 'pane');
  write(CONFIG, '{"mode": "window"}');
  assert.is(loadConfig().mode, 'window');
  process.env.FORK_MODE = 'session';
  assert.is(loadConfig().mode, 'session');
  process.env.FORKMUX_MODE = 'pane';
  assert.is(loadConfig().mode, 'pane');
});

test('variables give numbers, choices and lists', () => {
  process.env.FORKMUX_EXPLORE_PARALLELISM = ' 5 ';
  process.env.FORKMUX_ARCHIVE_ENABLED = 'Off';
  process.env.FORKMUX_ARCHIVE_EXCLUDE = '/a, /b c';
  process.env.FORKMUX_AUTO_SNAPSHOT = 'every_turn';
  process.env.FORKMUX_MODE = '';
  const { exploreParallelism, archive, autoSnapshot, mode } = everything();
  assert.equal(
    [exploreParallelism, archive, autoSnapshot, mode],
    [5, { enabled: false, exclude: ['/a', '/b c'] }, 'every-turn', 'session'],
  );
});

test('a hand-edited file reads as the clean one of format 1', () => {
  write(CONFIG, fs.readFileSync(new URL('../fixtures/formats/config-v1.json', import.meta.url)));
  const clean = everything();
  assert.equal([clean.mode, clean.exploreParallelism], ['window', 4]);
  assert.equal(clean.archive, { enabled: false, exclude: ['~/private'] });
  write(
    CONFIG,
    '\ufeff// mine\r\n{ "Mode ": " WINDOW", "explore_parallelism": "4", /* off */ "worktree": null,\r\n "archive.enabled": "no", "Archive": {"exclude": "~/private",},}\r\n',
  );
  assert.equal(everything(), clean);
});

for (const [text, message] of [
  ['{\n  "mode": "tab"\n}', /config\.json:2:3: mode cannot be "tab"\. Give one of session, /],
  ['{\n  "mdoe": "pane"\n}', /config\.json:2:3: there is no setting "mdoe"/],
  ['{\n  "mode": "pane"\n  "worktree": true}', /config\.json:3:3: comma expected/],
  ['{"mode": "pane",\n"MODE": "window"}', /:2:1: mode is already set at .*:1:2/],
  ['{"exploreParallelism": "1,5"}', /cannot be "1,5"\. Give a number/],
  ['["mode"]', /expected an object/],
  [Buffer.from('\ufeff{"mode": "pane"}', 'utf16le'), /:1:1: .*UTF-8/],
  ['{"version": 2, "later": true}', /newer forkmux/],
]) {
  test(`refuses with place and cause: ${message}`, () => {
    write(CONFIG, text);
    assert.throws(everything, message);
  });
}

for (const text of [
  'FORK_MODE="window"',
  "\ufeffexport FORK_MODE='Window' # mine\r\n",
  'FORK_MODE=pane\n# FORK_MODE=session\n  fork_mode = window;\nOTHER=1\n',
]) {
  test(`reads get-forked.conf: ${JSON.stringify(text)}`, () => {
    write(CONF, text);
    assert.is(loadConfig().mode, 'window');
  });
}

test('get-forked.conf is never run, and what it cannot mean is refused', () => {
  write(CONF, `FORK_MODE=$(touch ${homedir()}/ran)`);
  assert.throws(everything, /get-forked\.conf:1:1: mode cannot be/);
  assert.not(fs.existsSync(join(homedir(), 'ran')));
  write(CONF, '\n[ -n "$SSH" ] && FORK_MODE=pane');
  assert.throws(everything, /get-forked\.conf:2:1: cannot read/);
});

test("smart-fork's model applies only to its provider", () => {
  write(
    SMART_FORK,
    '{"embedding": {"provider": "ollama", "model": "m"}, "storage": {"sessionsDir": "~/s"}}',
  );
  assert.equal(everything().embedding, { provider: 'ollama', model: 'm' });
  assert.is(loadConfig().smartForkSessions, '~/s');
  write(CONFIG, '{"embedding": {"provider": "local"}}');
  assert.equal(everything().embedding, { provider: 'local' });
});

test("claude-branch's settings apply", () => {
  write('.claude-branch/settings.json', '{"autoSnapshot": false, "exploreParallelism": 2, "x": 1}');
  assert.equal([loadConfig().autoSnapshot, loadConfig().exploreParallelism], [false, 2]);
});

test("an older tool's broken file stops only what needs it", () => {
  write(SMART_FORK, '{');
  assert.is(loadConfig().mode, 'session');
  assert.throws(() => loadConfig().embedding.provider, /\.smart-fork\/config\.json:1:2/);
});

test('saving keeps comments and spelling, mends bad entries, and is all or nothing', async () => {
  write(CONFIG, '{\n\t// mine\n\t"Mode": "tab",\n\t"typo": 1\n}\n');
  await saveSettings({ mode: 'pane', typo: undefined });
  const saved = '{\n\t// mine\n\t"Mode": "pane"\n}\n';
  assert.is(read(CONFIG), saved);
  const error = await saveSettings({ mode: 'window', worktree: 'maybe' }).catch((error) => error);
  assert.match(error.message, /worktree cannot be "maybe"/);
  assert.is(read(CONFIG), saved);
});

test('a newer file is not written to', async () => {
  write(CONFIG, '{"version": 2}');
  assert.is(await saveSettings({ mode: 'pane' }).catch(({ code }) => code), 'newer_format');
  assert.is(read(CONFIG), '{"version": 2}');
});

test.run();
