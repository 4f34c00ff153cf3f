import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { codexForkOf, codexThread } from '../support/codex.ts';
import { ACCEPT_EDITS, worktreeFork, write } from '../support/editing.ts';
import { folderAt, repositoryAt } from '../support/repository.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation, nodeNamed } from '../support/scene.ts';
import { standIn } from '../support/stand-in.ts';

async function run(box, pane, prompt, command) {
  box.model.on(new RegExp(prompt), { tool: 'Bash', input: { command } }, 'Ran.');
  return (await pane.ask(prompt)).text;
}

test(
  "a worktree fork has its parent's ignored rules and instructions, and paths that lead into itself",
  inSandbox(
    async (box) => {
      const repo = repositoryAt(box.project, {
        'app/a': 'a',
        'lib/x': 'x',
        'docs/d': 'd',
        '.gitignore': '*.local.*\n.venv/\n',
      });
      repo.write({
        'app/.claude/settings.local.json': JSON.stringify({
          permissions: { deny: ['Bash(touch:*)', `Edit(/${repo.root}/lib/frozen)`] },
        }),
        'app/CLAUDE.local.md': 'Say papaya.',
        '.venv/bin/python': '',
      });
      box.write('work/CLAUDE.md', 'Say guava.');
      const parent = await conversation(box, {
        cwd: repo.path('app'),
        args: [
          ...ACCEPT_EDITS,
          '--add-dir',
          '../lib',
          '--allowedTools',
          'Bash',
          `Edit(/${repo.root}/**)`,
        ],
        env: { PYTHONPATH: `${repo.path('lib')}:/usr/lib`, VIRTUAL_ENV: repo.path('.venv') },
      });
      assert.match(
        (await box.run(['that', 'first', '--worktree', '--from', parent.id])).stdout,
        /no counterpart.*: ~\/work\/app\/.venv/,
      );
      await box.json(['off', 'first']);
      const { pane, folder } = await worktreeFork(box, parent, 'job');

      const sent = await run(box, pane, 'look around', 'echo "<$PYTHONPATH $VIRTUAL_ENV>"');
      assert.match(sent, `<${folder.path('lib')}:/usr/lib ${repo.path('.venv')}>`);
      for (const file of [folder.path('app/CLAUDE.local.md'), join(folder.root, '../CLAUDE.md')])
        assert.match(sent, file);
      await run(box, pane, 'touch it', 'touch denied');
      await write(box, pane, 'own lib', folder, 'lib/new', 'own');
      await write(box, pane, 'frozen file', folder, 'lib/frozen', 'no');
      await write(box, pane, 'the other lib', repo, 'lib/new', 'no');
      assert.equal([folder.status(), repo.status()], [['?? lib/new'], []]);

      const check = ['compare', 'job', '--check', 'cat "${PYTHONPATH%:*}/new"'];
      assert.is((await box.json(check))[0].check.output, 'own');
    },
    { folder: 'work/app' },
  ),
);

test(
  "a Codex fork's writable folders are its own",
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, {
      'app/a': 'a',
      'lib/x': 'x',
      '.gitignore': 'out/\nAGENTS.override.md\n',
    });
    repo.write({ 'out/x': 'x', 'AGENTS.override.md': 'Say papaya.' });
    const args = [
      '--sandbox',
      'workspace-write',
      '--add-dir',
      repo.path('lib'),
      '--add-dir',
      repo.path('out'),
    ];
    const parent = await codexThread(box, { args, cwd: repo.path('app') });
    await (await codexForkOf(box, parent, 'job', '--worktree')).ask('go on');
    const { cwd, id } = await nodeNamed(box, 'job');
    const { options } = JSON.parse(fs.readFileSync(join(box.claudeHome, 'forks.json'), 'utf8'))
      .sessions[id].launch;
    assert.ok(
      options.includes(`sandbox_workspace_write.writable_roots=["${join(cwd, '../lib')}"]`),
      options.join(' '),
    );
    assert.is(folderAt(cwd).read('../AGENTS.override.md'), 'Say papaya.');
  }),
);

test(
  "a filter's key and ignored commit hooks work in the worktree, which checkout brings back without tmux",
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project).write({
      '.git/seal/key': 'n-za-m',
      '.gitattributes': '*.key filter=seal\n',
    });
    const seal = 'tr a-z "$(cat "$(git rev-parse --git-dir)/seal/key")"';
    const settings = {
      'filter.seal.clean': seal,
      'filter.seal.smudge': seal,
      'filter.seal.required': 'true',
      'core.hooksPath': '.husky/_',
    };
    for (const pair of Object.entries(settings)) repo.git('config', ...pair);
    repo.commit({
      'a.key': 'plain',
      '.gitignore': 'node_modules/\n',
      '.worktreeinclude': 'node_modules/\n',
      '.husky/_/.gitignore': '*',
      'node_modules/x/cli': 'x',
    });
    box.write(repo.path('.husky/_/pre-commit'), '#!/bin/sh\n! test -e bad\n', 0o755);
    fs.symlinkSync('x/cli', repo.path('node_modules/link'));

    const job = folderAt(
      (await box.json(['that', 'job', '--worktree', '--from', standIn(box)])).cwd,
    );
    assert.equal(
      [job.read('a.key'), job.status(), fs.readlinkSync(job.path('node_modules/link'))],
      ['plain', [], 'x/cli'],
    );
    assert.throws(() => job.commit({ bad: 'x' }));
    assert.is(job.commit({ bad: null, 'a.key': 'other' }).git('show', 'HEAD:a.key'), 'bgure');

    await box.json(['off', 'job', '--merge']);
    assert.is((await box.json(['gc']))[0].removed, true);
    assert.match((await box.json(['checkout', 'job'])).resume, `cd ${job.root} `);
    assert.equal([job.read('a.key'), job.status()], ['other', []]);
  }),
);

test.run();
