import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderAt } from '../support/repository.ts';
import { inSandbox } from '../support/sandbox.ts';
import { MONEY } from './project.ts';
import { SANDBOX } from './setup.ts';
import { inDemo } from './walk.ts';

test(
  'a newcomer who types what the guide line says gets through the tour, at 80 by 24',
  inSandbox(
    (box) =>
      inDemo(box, [80, 24], async ({ terminal, guideLine, follow }) => {
        const shop = folderAt(box.project);
        const passes = async () => (await box.exec('node', ['test.js'])).exitCode === 0;
        const open = async () =>
          (await box.json(['queue', '--all']))
            .filter(({ closed }) => !closed)
            .map(({ name }) => name);
        const step = async (pattern) => {
          const screen = await follow();
          assert.match(screen, pattern, `${pattern} in\n${screen}`);
        };
        assert.ok(await passes());

        await step(/Type what the bottom line[^]*❯ Why cents\?[^]*add up exactly/);
        const state = () => box.pane('demo:aside').format('#{@forkmux_state}');
        await terminal.until(async () => (await state()) === 'idle');
        await step(/Forked aside/);
        assert.not.match(await terminal.screen(), 'aside has finished');
        assert.equal(await open(), ['main']);

        await step(/Started 3 forks/);
        assert.equal(shop.status(), []);
        await step(/failed.*\n.*passed.*\n.*passed[^]*FAIL one teapot: NaN/);
        await step(/Closed explore-1, explore-2, explore-3/);
        assert.equal(shop.status(), [' M src/cart.js', '?? src/discounts.js']);
        assert.equal([await open(), await passes()], [['main'], true]);

        await step(/Tidied percentOf/);
        await step(/The README now has/);
        await step(/The test fails/);
        assert.not(await passes());
        await step(/2 {2}Tidy up money.js.*\n +modified {2}src\/money.js/);
        await step(/Turn 2 broke the check[^]*- {2}return Math.round/);
        await step(/Put the files back to the end of turn 1: 1 file/);
        assert.equal([shop.read('src/money.js'), await passes()], [MONEY, true]);
        assert.equal(shop.status(), [' M README.md', ' M src/cart.js', '?? src/discounts.js']);

        await step(/^(?=[^]*payments · codex)(?=[^]*Duplicate payments)/);
        await step(/1\. Overweight parcels[^]*turn 2 of 2[^]*the box is 50 g/);
        await step(/As I found above/);
        assert.match(await guideLine(), /That was the tour.*ends it\.$/);

        await box.pane('demo:main').shows(/Forked overweight-parcels from "Overweight parcels"/);

        await terminal.type('Write me a compiler');
        await terminal.shows(/I am a script[^]*Run the test/);
      }),
    SANDBOX,
  ),
);

test(
  'a step can be skipped, and a past conversation of Codex opens with no dialog',
  inSandbox(
    (box) =>
      inDemo(box, [80, 24], async ({ terminal, guideLine }) => {
        await terminal.shows(/ 1\/\d+ /);
        await terminal.keys('C-b', 'Space');
        // With no fork open, the second step has nothing to do.
        await terminal.shows(/ 3\/\d+ /);
        assert.match(await guideLine(), /\/fork-explore .*"$/);

        await terminal.type('/fork-search refund the orders');
        await terminal.shows(/1\. Refund/);
        await terminal.type('/fork-to 1 hello');
        await terminal.shows(/› hello[^]*I am a script/);
      }),
    SANDBOX,
  ),
);

test.run();
