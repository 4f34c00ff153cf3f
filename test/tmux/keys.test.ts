import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { inSandbox } from '../support/sandbox.ts';

/** Installs the keys under an awkward path, and gives a pane that holds a client attached to `pane`. */
async function attach(box, pane, conf = '') {
  const path = box.write('.tmux.conf', conf);
  const env = { XDG_DATA_HOME: join(box.home, `it's #my "$data"`) };
  await box.json(['install', '--yes', '--tmux', '--mode', 'window'], { env });
  await box.tmux('source-file', path);
  const command = ['env', '-u', 'TMUX', 'tmux', '-u', '-S', box.socket, 'attach', '-t', pane.id];
  const terminal = await box.open(command);
  await terminal.until(() => box.tmux('list-clients'));
  return {
    ...terminal,
    async press(key, leader = 'F') {
      await terminal.keys('C-b', leader);
      // The result of the key before can take the hint's place.
      const table = () => box.tmux('list-clients', '-F', '#{client_key_table}');
      await terminal.until(async () => (await table()) === 'forkmux');
      await terminal.keys(key);
    },
    isAt: (id) =>
      terminal.until(
        async () => (await box.tmux('list-clients', '-F', '#{pane_id}')) === id,
        `the client at ${id}`,
      ),
  };
}

const forkNamed = async (box, wanted) =>
  (await box.json(['queue'])).find(({ name }) => name === wanted);

test(
  'the keys fork a busy agent, move about and close, and the segment follows',
  inSandbox(async (box) => {
    const parent = await box.claude();
    await parent.ask('hello');
    const terminal = await attach(box, parent);
    const release = box.model.hold(/slow/);
    await parent.type('slow work');
    await parent.until(() => parent.session().status === 'busy');

    const prompt = `slow: it's "$HOME" #(touch ran) %1 ~ \\n;`;
    await terminal.press('b');
    await terminal.shows(/Fork and stay/);
    await terminal.keys('-l', `stay --model sonnet ${prompt} `);
    await terminal.keys('Enter');
    await terminal.until(() => box.model.requests.some((sent) => sent.prompt === prompt));
    assert.match(box.model.requests.at(-1).body.model, 'sonnet');
    await terminal.isAt(parent.id);
    await terminal.shows(/main \d busy/);
    release();

    await terminal.press('f');
    await terminal.shows(/Fork and go/);
    await terminal.keys('go', 'Enter');
    const go = await terminal.until(() => forkNamed(box, 'go'));
    await box.pane(go.pane_id).ready();
    await terminal.isAt(go.pane_id);
    await terminal.shows(/main > go "/);
    await terminal.press('p');
    await terminal.isAt(parent.id);

    await box.tmux('select-window', '-t', go.pane_id);
    for (const answer of ['n', 'y']) {
      await box.pane(go.pane_id).ask(`before ${answer}`);
      await terminal.press('x');
      await terminal.shows(/Close this fork/);
      await terminal.keys(answer);
    }
    await terminal.until(async () => !(await box.pane(go.pane_id).exists()));
    await terminal.isAt(parent.id);
    assert.not(fs.existsSync(join(box.project, 'ran')));
  }),
);

test(
  'an error shows on the status line, and options choose the keys',
  inSandbox(async (box) => {
    const shell = await box.open();
    const conf =
      'set -g @forkmux-key g\nset -g @forkmux-parent-key k\nset -g @forkmux-next-key off';
    const terminal = await attach(box, shell, conf);
    await terminal.keys('C-b', 'g');
    await terminal.shows(/k parent +u popup/);
    await terminal.keys('k');
    await terminal.shows(/forkmux: .*%0/);
    assert.is(await shell.format('#{pane_in_mode}'), '0');
    assert.not.match(await box.tmux('list-keys', '-T', 'forkmux'), / next/);
  }),
);

test(
  'loading twice changes nothing, and no binding is lost',
  inSandbox(async (box) => {
    const shell = await box.open();
    await box.tmux('bind-key', 'F', 'clock-mode');
    const prefixKeys = () => box.tmux('list-keys', '-T', 'prefix');
    const before = await prefixKeys();
    await attach(box, shell);
    const status = await box.tmux('show-options', '-g');
    await box.tmux('source-file', join(box.home, '.tmux.conf'));
    assert.is(await box.tmux('show-options', '-g'), status);
    assert.is(await prefixKeys(), before);
  }),
);

test.run();
