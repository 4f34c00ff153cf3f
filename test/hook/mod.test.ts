import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { said } from '../search/support.ts';
import { until } from '../support/poll.ts';
import { claudeLog } from '../support/records.ts';
import { inSandbox, root } from '../support/sandbox.ts';
import { conversation, forkOf, nodeNamed, paneNamed, rewindTo, viewer } from '../support/scene.ts';

const names = async (box) => (await box.json(['queue', '--all'])).map(({ name }) => name);

/** The processes of ours that belong to this sandbox. */
const ourProcesses = async (box) =>
  (await box.exec('ps', ['-A', '-ww', '-o', 'args='])).stdout
    .split('\n')
    .filter((line) => line.includes(box.home) && /\.cjs/.test(line));

test(
  'commands answer in colour and in the width, cost no request, and leave the model nothing',
  inSandbox(async (box) => {
    const pane = await conversation(box, { size: [70, 40] });
    await pane.type('/fork-that try-go');
    await pane.shows(/❯ \/fork-that try-go\s+⎿ Forked try-go from main/);
    await pane.type('/checkout nobody');
    await pane.shows(/❯ \/checkout nobody\s+✗ "nobody" is no fork's name/);
    await paneNamed(box, 'try-go');
    await pane.type('/fork-queue');
    await pane.shows(/main +root +idle .*← you are here/);
    const screen = await pane.styled();
    assert.match(screen, /\x1b\[[\d;]+m *idle/);
    assert.not.match(screen, /blocked by hook/);

    assert.is(box.model.requests.length, 1);
    assert.not.match(
      (await pane.ask('and now?')).text,
      /try-go|checkout nobody|"nobody"|you are here|command-name/,
    );
    await pane.type('/fork-compare');
    await pane.shows(/fork +state +check +files +lines +tokens +time/);
    await box.tmux('resize-window', '-t', pane.id, '-x', '40');
    await pane.shows(/^─{30,40}$/m);
    await pane.type('/fork-tree');
    await pane.shows(/fork-tree\s+⎿ main +root[^]*└─ try-go +session/);
    await until(
      async () => (await ourProcesses(box)).length === 0,
      () => ourProcesses(box),
    );
  }),
);

test(
  'a fork is made in the middle of a turn, with no watcher, and its end raises a notice',
  inSandbox(async (box) => {
    const parent = await conversation(box);
    const release = box.model.hold(/slow job/);
    await parent.type('slow job');
    await parent.shows(/esc to interrupt/);
    await typeDuringTurn(parent, '/fork-that early quick job', /Forked early/);
    await parent.shows(/early has finished/);
    assert.not.match((await ourProcesses(box)).join(), 'worker:watch');
    assert.is((await nodeNamed(box, 'main')).state, 'busy');
    release();
    await parent.shows(/released/);
    assert.not.match((await parent.ask('done?')).text, /early quick|Forked early/);
    assert.equal(await names(box), ['main', 'early']);
  }),
);

/** The client gives the mod 50 ms for a key. On a loaded machine it may queue the line instead. */
async function typeDuringTurn(pane, line, answer) {
  await pane.write(line);
  await pane.until(async () => {
    await pane.keys('Enter');
    const [, queued] = await pane.shows(new RegExp(`${answer.source}|(Press up to edit)`));
    if (!queued) return true;
    await pane.keys('Up');
    await pane.until(async () => !(await pane.screen()).includes(queued));
  });
}

test(
  'forks, snapshots and options complete',
  inSandbox(async (box) => {
    const pane = await conversation(box);
    await forkOf(box, pane, 'try-go');
    await box.json(['snapshot', 'before-it', '--from', pane.id]);
    for (const [typed, offered] of [
      ['/checkout tr', /try-go +idle/],
      ['/fork-that a --work', /--worktree +give it a git worktree/],
      ['/fork-that a --at bef', /before-it +the secret word/],
    ]) {
      await pane.keys('C-u');
      await pane.keys('-l', typed);
      await pane.shows(offered);
    }
  }),
);

test(
  'straight after /rewind, a fork by slash command or shell and a snapshot are right the first time',
  inSandbox(async (box) => {
    const parent = await conversation(box);
    await parent.ask('a wrong turn');
    await rewindTo(parent, 'a wrong turn');
    const forks = [await forkOf(box, parent, 'shell')];
    assert.is((await box.json(['snapshot', '--from', parent.id])).turn, 1);
    await parent.type('/fork-that slash so?');
    forks.push(await paneNamed(box, 'slash'));
    for (const fork of forks) {
      const { text } = await fork.ask('which word?');
      assert.match(text, 'kumquat');
      assert.not.match(text, 'a wrong turn');
    }
    assert.equal(box.model.requests.filter(({ text }) => text.includes('a wrong turn')).length, 1);

    await parent.ask('a better turn');
    assert.match((await (await forkOf(box, parent, 'later')).ask('so?')).text, 'a better turn');
    await rewindTo(parent, 'the secret word');
    assert.not.match((await (await forkOf(box, parent, 'empty')).ask('so?')).text, 'kumquat');
  }),
);

test(
  'send passes a draft and leaves it, with the letters, and runs a slash command as typed',
  inSandbox(async (box) => {
    const fork = await forkOf(box, await conversation(box), 'a');
    await fork.write('my half-written thought');
    assert.is((await box.json(['send', 'a', 'what now?', '--wait'])).reply, 'reply to: what now?');
    assert.match(box.model.requests.at(-1).text, 'the fork "a" of "main"');
    await box.json(['send', 'a', '/snapshot by-mail']);
    await fork.shows(/Saved by-mail[^]*❯.my half-written thought/);
    assert.not.match(box.model.requests.map(({ text }) => text).join(), 'half-written');
  }),
);

test(
  '/fork-ui takes the terminal, and /fork-queue --watch keeps a tree from which a fork is chosen',
  inSandbox(async (box) => {
    const parent = await conversation(box);
    await parent.type('/fork-ui');
    await parent.shows(/Type to search all history/);
    await parent.keys('Escape');
    await parent.shows(/reply to: the secret word[^]*mode on/);

    const showing = await viewer(box, parent);
    await parent.type('/fork-queue --watch');
    await parent.shows(/\[ go \] main/);
    const fork = await forkOf(box, parent, 'later');
    await parent.shows(/\[ go \] └─ later +idle/);
    await choose(parent, 2);
    await until(async () => (await showing()) === fork.id);
  }),
);

/** Presses the nth button of a band or pane. */
async function choose(pane, nth) {
  await pane.keys('C-x', 'Tab');
  const selected = async () => (await pane.styled()).match(/7m(\x1b\[[\d;]*m)*\[ /)?.index;
  let last;
  for (let count = 1; ; count++) {
    last = await pane.until(async () => {
      const at = await selected();
      return at !== last && at;
    });
    if (count === nth) return pane.keys('Enter');
    await pane.keys('Tab');
  }
}

test(
  'a hit can be attached and forked from above the prompt',
  inSandbox(async (box) => {
    const { id } = said(box, 'Prune the vines');
    const pane = await conversation(box);
    const search = async () => {
      await pane.type('/fork-detect vines --keyword');
      await pane.shows(/\[ fork \] \[ attach \] \[ read \] 1\. Prune the vines/);
    };
    await search();
    await choose(pane, 2);
    await pane.shows(/Attached 2 messages/);
    assert.match((await pane.ask('what was it?')).text, 'Prune the vines');
    await search();
    await choose(pane, 1);
    assert.is((await nodeNamed(box, 'prune-the-vines')).parent, id);
  }),
);

test(
  'a long attachment and a long conclusion arrive whole',
  inSandbox(async (box) => {
    const log = claudeLog({ home: box.home });
    for (let at = 1; at <= 20; at++) log.turn(`ask-${at}.`, `${'so on '.repeat(700)}end-${at}.`);
    const conclusion = `It starts here, ${'goes on, '.repeat(2500)}and ends here.`;
    box.model.on(/^conclude/, conclusion);
    const parent = await conversation(box);
    await (await forkOf(box, parent, 'a')).ask('conclude');
    const attached = await box.json(['attach', log.save().id, '--from', parent.id]);
    assert.equal([attached.inline, attached.file], [40, null]);
    await box.json(['merge', 'a']);

    const { text } = await parent.ask('and so?');
    assert.ok(attached.packet.length > 80_000 && text.includes(attached.packet.trim()));
    assert.ok(text.includes(conclusion));
  }),
);

test(
  'with the program broken, prompts go through and the user is told once',
  inSandbox(async (box) => {
    const pane = await conversation(box);
    box.write('.local/share/forkmux/program/dist/hook-mod.cjs', 'garbage(');
    await pane.ask('second');
    await pane.shows(/forkmux is not working/);
    await pane.ask('third');
    await pane.type('/fork-queue');
    await pane.shows(/✗ forkmux is not working/);
    assert.is((await pane.screen()).split('Prompts go through').length, 2);
  }),
);

test(
  'where policy turns mods off the hooks answer, as they do for a client inside one that has the mod',
  inSandbox(async (box) => {
    const policy = {
      pluginConfigs: {
        'cc-plugin-sec-default@builtin': { options: { allowManagedModsOnly: true } },
      },
    };
    const modLine = async () =>
      JSON.parse((await box.run(['doctor', '--json'])).stdout).find(({ name }) => name === 'mod')
        .detail;

    const outer = await conversation(box, {
      args: ['--permission-mode', 'manual', '--allowedTools', 'Bash'],
    });
    assert.match(await modLine(), /^in use, so/);
    box.model.on(
      /nest it/,
      { tool: 'Bash', input: { command: "claude -p '/fork-queue --help'" } },
      'Nested.',
    );
    assert.match((await outer.ask('nest it')).text, 'Usage: /fork-queue');

    const pane = await box.claude({ args: ['--managed-settings', JSON.stringify(policy)] });
    await pane.ask('hello');
    await pane.type('/fork-that a');
    await pane.shows(/blocked by hook[^]*Forked a/);
    assert.match(await modLine(), /^not running in \d open conversation/);
    box.write('policy/managed-settings.json', policy);
    assert.match(await modLine(), /managed-settings\.json sets allowManagedModsOnly/);
    box.write('policy/managed-settings.d/hooks.json', { allowManagedHooksOnly: true });
    assert.match((await box.run(['doctor'])).stdout, /hooks +none runs, as .*hooks\.json/);
  }),
);

test(
  "the mod is strict TypeScript against the client's own types",
  inSandbox(async (box) => {
    await box.json(['install', '--yes']);
    const copy = join(box.home, 'mod');
    fs.renameSync(join(box.claudeHome, 'skills/forkmux-mod'), copy);
    await box.claude({ args: ['--plugin-dir', copy] });
    const config = box.write(join(copy, 'check.json'), {
      extends: './.claude-plugin/types/tsconfig.json',
      compilerOptions: { strict: true, allowImportingTsExtensions: true },
      include: ['mod'],
    });
    await until(() => fs.existsSync(join(copy, '.claude-plugin/types/tsconfig.json')));
    assert.is(
      (await box.exec('node', [join(root, 'node_modules/typescript/bin/tsc'), '-p', config]))
        .stdout,
      '',
    );
  }),
);

test.run();
