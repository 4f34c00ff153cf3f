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
  'the list of commands fits a terminal of 80 columns, and a wider one has the slash names',
  inSandbox(async (box) => {
    for (const width of [80, 103]) {
      const pane = await box.open(['sh', '-c', 'forkmux; exec cat'], { size: [width, 70] });
      await pane.shows(/has options and examples/);
      const screen = await pane.screen();
      assert.equal(
        screen.split('\n').filter((line) => line.trimEnd().length > width),
        [],
      );
      assert.is(screen.includes('/fork-that'), width > 80);
    }
  }),
);

test.run();
