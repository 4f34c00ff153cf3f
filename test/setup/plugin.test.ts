import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { inSandbox, root } from '../support/sandbox.ts';

test(
  'the package is a valid plugin and marketplace',
  inSandbox(async (box) => {
    for (const manifest of ['plugin.json', 'marketplace.json']) {
      const path = join(root, '.claude-plugin', manifest);
      const { exitCode, all } = await box.exec('claude', ['plugin', 'validate', path], {
        all: true,
      });
      assert.is(exitCode, 0, all);
    }
  }),
);

for (const installed of [false, true]) {
  test(
    `the plugin forks once, with no model request, ${installed ? 'beside an install' : 'alone'}`,
    inSandbox(async (box) => {
      if (installed) await box.json(['install', '--yes']);
      const pane = await box.claude({ args: ['--plugin-dir', root] });
      await pane.ask('hello');
      for (const [slash, name] of [
        ['/fork-that', 'bare'],
        ['/forkmux:fork-that', 'full'],
      ]) {
        await pane.type(`${slash} ${name}`);
        await pane.shows(new RegExp(`Forked.*${name}`));
      }
      assert.not.match(await pane.screen(), /forkmux: /);
      assert.equal(
        (await box.json(['queue'])).map(({ name }) => name),
        ['main', 'bare', 'full'],
      );
      assert.is(box.model.requests.length, 1);
    }),
  );
}

test(
  "the user's command of the same name runs as theirs, and ours under the forkmux prefix",
  inSandbox(async (box) => {
    box.write('.claude/commands/fork-queue.md', 'My own command.\n');
    await box.json(['install', '--yes']);
    const pane = await box.claude();
    await pane.type('/forkmux:fork-queue --help');
    await pane.shows(/Usage: \/fork-queue/);
    await pane.type('/fork-queue now');
    await pane.until(() => box.model.requests.some(({ text }) => text.includes('My own command.')));
  }),
);

test(
  'with hooks off, the model gets the arguments as text and may run the command unasked',
  inSandbox(async (box) => {
    box.write('.claude/settings.json', { disableAllHooks: true });
    await box.json(['install', '--yes']);
    box.model.on(
      /fork-that|<arguments>/,
      ({ text }) => {
        const program = /(\/\S+\/bin\/forkmux) that/.exec(text)[1];
        return { tool: 'Bash', input: { command: `${program} that 'fallback'` } };
      },
      'It is open.',
    );
    const pane = await box.claude({ args: ['--permission-mode', 'manual'] });
    await pane.ask('hello');
    await pane.type(`/fork-that fallback it's $(touch ran)`);
    await pane.shows(/It is open/);
    assert.match(box.model.requests[1].text, "<arguments>fallback it's $(touch ran)</arguments>");
    assert.match(box.model.requests[0].text, 'Fork this conversation into another tmux session');
    assert.not(fs.existsSync(join(box.project, 'ran')));
    assert.equal(
      (await box.json(['queue'])).map(({ name }) => name),
      ['main', 'fallback'],
    );
  }),
);

test.run();
