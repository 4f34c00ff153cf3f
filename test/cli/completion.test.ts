import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { findProgram } from '../../scripts/lib/system/programs.ts';
import { testWith } from '../support/needs.ts';
import { inSandbox } from '../support/sandbox.ts';

const SHELLS = {
  bash: [['--norc'], 'eval "$(forkmux completion bash)"'],
  'bash without compopt, as 3.2 is,': [
    ['--norc'],
    'enable -n compopt; eval "$(forkmux completion bash)"',
  ],
  zsh: [['-f'], 'autoload -U compinit; compinit -u; eval "$(forkmux completion zsh)"'],
  fish: [['--no-config'], 'set fish_autosuggestion_enabled 0; forkmux completion fish | source'],
};

for (const [name, [options, load]] of Object.entries(SHELLS)) {
  const [shell] = name.split(' ');
  testWith(shell)(
    `${name} completes commands, options, values, forks, snapshots and folders`,
    inSandbox(async (box) => {
      const agent = await box.claude();
      await agent.ask('hello');
      await box.json(['that', 'try-go', '--from', agent.id]);
      await box.json(['that', 'shelved', '--from', agent.id]);
      await box.json(['off', 'shelved']);
      await box.json(['snapshot', 'before-v1.2', '--from', agent.id]);
      box.write(join(box.project, 'elsewhere/file'), '');
      // Without these folders, fish leaves a process behind that reads every man page.
      for (const folder of ['.local/share', '.cache'])
        box.write(`${folder}/fish/generated_completions/.keep`, '');
      await box.json(['install', '--yes']);

      const env = { PATH: `${box.env.PATH}:${box.home}/.local/bin` };
      const pane = await box.open([findProgram(shell), ...options], { env });
      await pane.keys('-l', `${load}; echo load''ed\n`);
      await pane.shows(/loaded/);
      for (const [typed, whole] of [
        ['forkmux unin', 'forkmux uninstall'],
        ['forkmux that x --dry', 'forkmux that x --dry-run'],
        ['forkmux that x --mode wi', 'forkmux that x --mode window'],
        ['forkmux that x --mode=pa', 'forkmux that x --mode=pane'],
        ['forkmux that x --dir else', 'forkmux that x --dir elsewhere/'],
        ['forkmux off --force tr', 'forkmux off --force try-go'],
        ['forkmux merge she', 'forkmux merge shelved'],
        ['fork-off tr', 'fork-off try-go'],
        ['forkmux branch-from-snapshot be', 'forkmux branch-from-snapshot before-v1.2'],
        ['forkmux config get embedding.pr', 'forkmux config get embedding.provider'],
      ]) {
        await pane.keys('-l', `${typed}\t`);
        await pane.until(async () => (await pane.screen()).includes(whole), whole);
        await pane.keys('C-u');
      }
    }),
  );
}

testWith('groff')(
  'the installed man page renders with no warning',
  inSandbox(async (box) => {
    await box.json(['install', '--yes']);
    const page = join(box.home, '.local/share/man/man1/forkmux.1');
    const { stdout, stderr } = await box.exec(findProgram('groff'), [
      '-man',
      '-ww',
      '-Tutf8',
      '-P-cbou',
      page,
    ]);
    assert.is(stderr, '');
    assert.match(stdout, 'forkmux that [name]');
    assert.match(stdout, 'FORKMUX_MODE');
  }),
);

test.run();
