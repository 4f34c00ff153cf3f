import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { inSandbox } from '../support/sandbox.ts';

test(
  'a mistyped command or option gets the nearest one',
  inSandbox(async (box) => {
    for (const [args, nearest] of [
      [['serch', 'x'], 'search'],
      [['help', 'mrege'], 'merge'],
      [['that', 'x', '--worktre'], '--worktree'],
    ]) {
      const { exitCode, stderr } = await box.run(args);
      assert.is(exitCode, 2);
      assert.match(stderr, `Did you mean ${nearest}?`);
    }
  }),
);

test(
  'a missing argument is explained, with examples',
  inSandbox(async (box) => {
    const { exitCode, stderr } = await box.run(['send', 'docs']);
    assert.is(exitCode, 2);
    assert.match(stderr, /<text> is missing: the prompt[^]*\n {2}forkmux send docs /);
  }),
);

test(
  'a near miss names the command that was meant',
  inSandbox(async (box) => {
    assert.match((await box.run(['restore', 'before-it'])).stderr, 'forkmux rewind before-it');
    assert.match((await box.run(['close', 'a'])).stderr, 'Did you mean forkmux off?');
  }),
);

test(
  'help shows the everyday commands in 80 by 24, and --all has the rest',
  inSandbox(async (box) => {
    const [few, all] = await Promise.all(
      [[], ['help', '--all']].map(async (args) => (await box.run(args)).stdout),
    );
    assert.ok(few.split('\n').length < 24);
    assert.match(few, /new [^]*that [^]*merge [^]*search /);
    assert.not.match(few, 'uninstall');
    for (const { name } of await box.json(['help'])) assert.match(all, `\n  ${name} `);
    assert.equal(
      all.split('\n').filter((line) => line.length > 80),
      [],
    );
  }),
);

test.run();
