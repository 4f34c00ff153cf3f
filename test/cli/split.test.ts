import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseArguments } from '../../scripts/lib/cli/parse.ts';
import { splitArguments } from '../../scripts/lib/cli/split.ts';
import off from '../../scripts/off.ts';
import that from '../../scripts/that.ts';

const inputOf = (typed, spec = that) =>
  parseArguments('x', spec, splitArguments(typed, spec)).input;
const holds = (property) => fc.assert(property, { seed: 1, numRuns: 500 });

const PIECES = [...' \t\n\u2028"\'“”\\-=$`;#*(é', '😀', 'word', '--', '$(x)', '--other'];
const noise = fc.string({ unit: fc.constantFrom(...PIECES) });
const gap = fc.constantFrom(' ', '  ', '\t', '\n', '\u00a0');
const options = fc.shuffledSubarray([
  ['--mode pane', { mode: 'pane' }],
  ['--model=opus', { model: 'opus' }],
  ['--dir "my app"', { dir: 'my app' }],
  ["--from='a b'", { from: 'a b' }],
  ['--at x\\ y', { at: 'x y' }],
  ['--worktree', { worktree: true }],
  ['--json', { json: true }],
]);
const meaning = (chosen) => Object.assign({}, ...chosen.map(([, input]) => input));

test('a prompt arrives as typed, wherever the options stand around it', () =>
  holds(
    fc.property(noise, options, fc.nat(3), fc.nat(7), gap, (middle, chosen, first, second, gap) => {
      const prompt = `do ${middle} now`;
      const words = chosen.map(([typed]) => typed);
      words.splice(first + second, 0, prompt);
      words.splice(Math.min(first, words.indexOf(prompt)), 0, 'name');
      assert.equal(inputOf(words.join(gap)), { ...meaning(chosen), name: 'name', prompt });
    }),
  ));

test('all that follows -- is the prompt, options too', () =>
  holds(
    fc.property(noise, options, (text, chosen) => {
      const prompt = `${text} ${chosen.map(([typed]) => typed).join(' ')} --wait`.trim();
      assert.equal(inputOf(`name -- ${prompt}`), { name: 'name', prompt });
    }),
  ));

test('quotes of any kind make one word of what they hold', () =>
  holds(
    fc.property(noise, fc.constantFrom('""', "''", '“”'), (text, [open, close]) => {
      const inner = text.replaceAll(open, '').replaceAll(close, '');
      assert.equal(splitArguments(`${open}${inner}${close} -f`, off), [inner, '-f']);
    }),
  ));

test('anything at all is either understood or wrong usage', () =>
  holds(
    fc.property(
      fc.array(
        fc.oneof(
          noise,
          options.map((all) => all[0]?.[0] ?? '--mode'),
        ),
      ),
      (words) => {
        try {
          assert.type(inputOf(words.join(' ')).name ?? '', 'string');
        } catch (error) {
          assert.is(error.code, 'usage', error.message);
        }
      },
    ),
  ));

test("an apostrophe or an option's name inside a sentence is text", () => {
  for (const prompt of [
    "it's Bob's",
    'explain --mode pane to me',
    '- a list item',
    '"a" and "b"',
  ]) {
    assert.equal(inputOf(`name ${prompt}`), { name: 'name', prompt });
  }
});

test('a mistyped option beside the prompt is refused, and any other dashed word is text', () => {
  for (const typed of ['--worktre', 'do it --wroktree', '-worktree do it', '—worktree']) {
    assert.throws(() => inputOf(`name ${typed}`), /Did you mean --worktree\?/);
  }
  for (const prompt of ['add the flag --verbose', 'explain --code', '--force is broken']) {
    assert.is(inputOf(`name ${prompt}`).prompt, prompt);
  }
  assert.is(inputOf('name -- --worktre').prompt, '--worktre');
});

test.run();
