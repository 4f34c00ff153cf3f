import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { cli, inSandbox } from '../support/sandbox.ts';

const SETTINGS = `{
    "model": "opus",
    "hooks": {
        "Stop": [
            {
                "hooks": []
            }
        ],
        "PreToolUse": [{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "mine" }] }]
    },
    "env": { "A": "1" }
}
`;

const read = (box, path) => fs.readFileSync(join(box.home, path), 'utf8');
const has = (box, path) => fs.existsSync(join(box.home, path));
const files = (box) =>
  fs
    .readdirSync(box.home, { recursive: true })
    .filter((path) => !fs.lstatSync(join(box.home, path)).isDirectory())
    .sort();
const changed = (changes) => changes.filter(({ action }) => action !== 'keep');

test(
  "keeps the user's settings and links, changes nothing the second time, and leaves only data",
  inSandbox(async (box) => {
    fs.symlinkSync(
      box.write('dotfiles/claude.json', SETTINGS),
      join(box.claudeHome, 'settings.json'),
    );
    box.write('.tmux.conf', 'set -g mouse on\n');
    box.write('.local/share/forkmux/worktrees/work', 'unmerged');
    const before = files(box);

    assert.ok((await box.json(['install', '--dry-run', '--mode', 'pane'])).length > 10);
    assert.equal(files(box), before);
    const { stdout } = await box.run(['install', '--yes', '--tmux'], {
      env: { SHELL: '/bin/zsh' },
    });
    assert.match(stdout, /^add +~\/\.claude\/commands\/fork-that\.md$/m);
    assert.match(stdout, /not on PATH.*~\/\.zshrc/);
    assert.ok(fs.lstatSync(join(box.claudeHome, 'settings.json')).isSymbolicLink());
    const { hooks } = JSON.parse(read(box, 'dotfiles/claude.json'));
    assert.equal(Object.keys(hooks), [
      'Stop',
      'PreToolUse',
      'UserPromptSubmit',
      'SessionStart',
      'SessionEnd',
    ]);
    assert.equal(await box.json(['install', '--yes']), []);

    await box.json(['uninstall', '--yes']);
    assert.equal(JSON.parse(read(box, 'dotfiles/claude.json')), JSON.parse(SETTINGS));
    assert.is(read(box, '.tmux.conf'), 'set -g mouse on\n');
    assert.equal(
      files(box).filter((path) => !path.startsWith('.codex')),
      before,
    );
    assert.equal(await box.json(['uninstall', '--yes']), []);
  }),
);

for (const text of ['{"model": "opus",\n}', '{\n// mine\n}', '[]', '{"hooks": {"Stop": "mine"}}']) {
  test(
    `refuses these settings, and changes nothing: ${JSON.stringify(text)}`,
    inSandbox(async (box) => {
      box.write('.claude/settings.json', text);
      const before = files(box);
      const { exitCode, stderr } = await box.run(['install', '--yes', '--mode', 'pane']);
      assert.is(exitCode, 1);
      assert.match(stderr, /settings\.json:.*Correct the file/);
      assert.is(read(box, '.claude/settings.json'), text);
      assert.equal(files(box), before);
    }),
  );
}

test(
  'a hook that the user put beside ours outlives ours',
  inSandbox(async (box) => {
    await box.json(['install', '--yes']);
    const settings = JSON.parse(read(box, '.claude/settings.json'));
    const mine = { type: 'command', command: 'forkmux queue > ~/tree' };
    settings.hooks.Stop[0].hooks.push(mine);
    box.write('.claude/settings.json', settings);
    await box.json(['uninstall', '--yes']);
    assert.equal(JSON.parse(read(box, '.claude/settings.json')), {
      hooks: { Stop: [{ hooks: [mine] }] },
    });
  }),
);

test(
  "keeps the user's command, and sets get-forked's files aside until uninstall",
  inSandbox(async (box) => {
    const theirs = {
      '.claude/commands/fork-off.md': 'My own command.\n',
      '.claude/commands/fork-queue.md': 'Run `bash ~/.claude/scripts/fork-queue.sh`.\n',
      '.claude/scripts/fork-queue.sh': '#!/bin/bash\njq . ~/.claude/forks.json\n',
    };
    for (const [path, text] of Object.entries(theirs)) box.write(path, text);
    assert.match(
      (await box.run(['install', '--yes'])).stdout,
      /keep .*fork-off\.md.*forkmux:fork-off/,
    );
    assert.is(read(box, '.claude/commands/fork-off.md'), 'My own command.\n');
    assert.match(read(box, '.claude/commands/forkmux/fork-off.md'), '<!-- forkmux: off -->');
    assert.match(read(box, '.claude/commands/fork-queue.md'), '<!-- forkmux: queue -->');
    const script = await box.exec('bash', [
      join(box.claudeHome, 'scripts/fork-queue.sh'),
      '--json',
    ]);
    assert.is(script.stdout, '[]');
    assert.equal(changed(await box.json(['install', '--yes'])), []);

    await box.json(['uninstall', '--yes']);
    for (const [path, text] of Object.entries(theirs)) assert.is(read(box, path), text);
    assert.not(has(box, '.claude/commands/forkmux'));
  }),
);

test(
  'classic names are chosen once, and can be given back',
  inSandbox(async (box) => {
    await box.json(['install', '--yes']);
    assert.not(has(box, '.claude/commands/branch.md'));
    await box.json(['install', '--yes', '--classic-names']);
    await box.json(['install', '--yes']);
    assert.match(read(box, '.claude/commands/branch.md'), '<!-- forkmux: branch -->');
    await box.json(['install', '--yes', '--no-classic-names']);
    assert.not(has(box, '.claude/commands/branch.md'));
  }),
);

test(
  'asks on a terminal, and refuses to guess without one',
  inSandbox(async (box) => {
    assert.is((await box.run(['install'])).exitCode, 2);
    const pane = await box.open();
    await pane.type('forkmux install');
    await pane.shows(/Where should a fork open/);
    await pane.keys('Down', 'Enter');
    await pane.shows(/Add keys/);
    await pane.keys('Enter');
    await pane.shows(/Installed.*type \/fork-that NAME/);
    assert.is(await box.json(['config', 'get', 'mode']), 'window');
    assert.match(read(box, '.tmux.conf'), 'forkmux.tmux');
  }),
);

test(
  'offers to install a missing tmux',
  inSandbox(async (box) => {
    const only = join(box.base, 'only');
    box.write(join(only, 'brew'), '#!/bin/sh\necho "brew was asked to $*"\n', 0o755);
    const pane = await box.open();
    await pane.type(`PATH=${only} ${process.execPath} ${cli} install --mode pane`);
    await pane.shows(/tmux is missing\. Run brew install tmux\?/);
    await pane.keys('Enter');
    await pane.shows(/brew was asked to install tmux[^]*Installed/);
  }),
);

test(
  'running again mends an install that was cut short, or whose copy was damaged',
  inSandbox(async (box) => {
    await box.json(['install', '--yes']);
    const program = join(box.home, '.local/share/forkmux/program');
    fs.renameSync(program, `${program}.old`);
    box.write(`${program}.new/dist/half`, '');
    await box.json(['install', '--yes']);
    box.write(`${program}/dist/command-queue.cjs`, 'garbage');
    assert.equal(await box.json(['install', '--yes']), [{ action: 'update', path: program }]);
    assert.equal(fs.readdirSync(join(program, '..')), ['program']);
    assert.is((await box.exec(join(box.home, '.local/bin/fork-queue'), ['--json'])).stdout, '[]');
  }),
);

test.run();
