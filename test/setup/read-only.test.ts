import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { runUnprivileged, testUnprivileged } from '../support/needs.ts';
import { inSandbox } from '../support/sandbox.ts';

const INSTALL = ['install', '--yes', '--tmux', '--mode', 'pane'];
const SETTINGS = '.claude/settings.json';
const EDITED = {
  [SETTINGS]: '{"model":"opus"}',
  '.codex/hooks.json': '{}',
  '.config/tmux/tmux.conf': 'set -g mouse on\n',
  '.config/forkmux/config.json': '{}',
};

/** A home as home-manager keeps it. `link` puts files into a read-only store, and links to them. */
const withStore = (run) =>
  inSandbox(async (box) => {
    const chmod = (mode) => box.exec('chmod', ['-R', mode, join(box.home, 'store')]);
    async function link(files, paths = Object.keys(files)) {
      await chmod('u+w');
      for (const [path, text] of Object.entries(files)) box.write(`store/${path}`, text);
      for (const path of paths) {
        fs.rmSync(join(box.home, path), { force: true });
        fs.mkdirSync(dirname(join(box.home, path)), { recursive: true });
        fs.symlinkSync(join(box.home, 'store', path), join(box.home, path));
      }
      await chmod('a-w');
    }
    const json = async (args) =>
      JSON.parse((await runUnprivileged(box, [...args, '--json'])).stdout);
    await run(box, link, json).finally(() => chmod('u+w'));
  });

const sorted = (_, value) =>
  value.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value;

testUnprivileged(
  'files that link into a read-only folder are left, and adding what is printed finishes the job',
  withStore(async (box, link, json) => {
    await link(EDITED);
    const { exitCode, stdout } = await runUnprivileged(box, INSTALL);
    assert.is(exitCode, 0);
    assert.match(stdout, /^add +~\/\.claude\/commands\/fork-that\.md$/m);
    assert.match(stdout, 'Installed, except for what is read-only');
    const hooks = (await json(['doctor'])).find(({ name }) => name === 'hooks');
    assert.match(`${hooks.status}: ${hooks.cure}`, /^failed: .*settings\.json is read-only/);

    const mended = {};
    for (const [path, text] of Object.entries(EDITED)) {
      assert.is(fs.readFileSync(join(box.home, path), 'utf8'), text);
      const [, ours] = stdout.match(new RegExp(`^~/${path} is read-only.*\\n([^]*?)\\n\\n`, 'm'));
      mended[path] = path.endsWith('.json')
        ? JSON.stringify({ ...JSON.parse(text), ...JSON.parse(ours) }, sorted)
        : `${text}${ours}\n`;
    }
    await link(mended);
    assert.equal(await json(INSTALL), []);
    const pane = await box.claude();
    await pane.ask('hello');
    await pane.type('/fork-that job');
    await pane.shows(/Forked job/);
    assert.is(box.model.requests.length, 1);

    const left = (await json(['uninstall', '--yes'])).filter(({ cure }) => cure);
    assert.equal(
      left.map(({ path }) => path.slice(box.home.length + 1)),
      ['.config/tmux/tmux.conf', '.codex/hooks.json', SETTINGS],
    );
    assert.not(fs.existsSync(join(box.home, '.local/share/forkmux/program')));
  }),
);

testUnprivileged(
  'a read-only folder is named once, as is an older file of ours in one, and the rest is installed',
  withStore(async (box, link, json) => {
    const folders = ['.claude/commands', '.codex/skills', '.local/bin'];
    const skill = '.claude/skills/forkmux/SKILL.md';
    const files = Object.fromEntries(folders.map((folder) => [`${folder}/mine`, 'mine']));
    await link({ ...files, [skill]: '<!-- forkmux: old -->\n' }, [...folders, skill]);
    const kept = (await json(INSTALL)).filter(({ action }) => action === 'keep');
    assert.equal(
      kept.map(({ path }) => path.slice(box.home.length + 1)).sort(),
      [...folders, skill].sort(),
    );
    assert.match(fs.readFileSync(join(box.home, SETTINGS), 'utf8'), 'hook claude');

    for (const path of [...folders, skill]) fs.unlinkSync(join(box.home, path));
    await link({}, Object.keys(files));
    assert.ok((await json(INSTALL)).every(({ action }) => action === 'add'));
    assert.equal(await json(INSTALL), []);
  }),
);

test.run();
