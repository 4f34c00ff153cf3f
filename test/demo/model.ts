import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { sessionsIn } from '../support/pane.ts';
import { CART, CHECK, MONEY, README } from './project.ts';

export const OPENING = 'What is this project?';

const WELCOME = `It is a shop. src/cart.js prices a cart, and \`${CHECK}\` checks it.

The model here is scripted. Claude Code, forkmux and the files are real, in a throwaway home.

**Type what the bottom line of the screen says.**

Ctrl-b Space skips a step, and Ctrl-b d ends the demo.`;

const OFF_SCRIPT = `I am a script, so I know only these requests:

- Why cents?
- Why 1950?
- Tidy up money.js
- Update the README
- Run the test

Every /fork- command is real, and /fork-help lists them. The bottom line of the screen has the next step.`;

const ELSEWHERE = 'I am a script, and can do that only in Claude Code, in the shop.';

const withCode = (cart) => cart.replace('total(items)', 'total(items, code)');

const DISCOUNTED_CART = withCode(CART)
  .replace(/^/, "import { discount } from './discounts.js';\n")
  .replace('const goods', 'const full')
  .replace('  return', '  const goods = full - discount(full, code);\n  return');

/** By explore's brief. The first is wrong for a cart with no code, so the check fails it. */
const ATTEMPTS = {
  conservative: {
    files: {
      'src/cart.js': withCode(CART).replace(
        'goods + percentOf(goods, 8)',
        'goods + percentOf(goods, 8 - { TEA10: 10 }[code])',
      ),
    },
    summary: 'Took the discount off in total(), in two lines.',
  },
  balanced: {
    files: {
      'src/discounts.js': `import { percentOf } from './money.js';

const PERCENT_OFF = { TEA10: 10 };

export const discount = (cents, code) => percentOf(cents, PERCENT_OFF[code] ?? 0);
`,
      'src/cart.js': DISCOUNTED_CART,
    },
    summary: 'Added a table of codes, applied before tax.',
  },
  ambitious: {
    files: {
      'src/discounts.js': `import { percentOf } from './money.js';

const percentOff = (percent) => (cents) => percentOf(cents, percent);
const centsOff = (amount) => (cents) => Math.min(amount, cents);
const above = (least, rule) => (cents) => (cents >= least ? rule(cents) : 0);

const RULES = new Map([
  ['TEA10', percentOff(10)],
  ['FIVER', above(2500, centsOff(500))],
]);

export const discount = (cents, code) => RULES.get(code)?.(cents) ?? 0;
`,
      'src/cart.js': DISCOUNTED_CART,
    },
    summary: 'Built a rule engine, with minimum orders and fixed amounts.',
  },
};

/** Teaches the scripted model its part. The files change through Claude Code's own tools. */
export function scriptModel(box) {
  const { model } = box;
  // The tools below are Claude Code's, and they work on the shop.
  const inShop = (pattern, ...steps) =>
    model.on(
      pattern,
      ...steps.map((step) => (request) => {
        const cwd = sessionsIn(box).find(({ sessionId }) => sessionId === request.session)?.cwd;
        if (!cwd || !existsSync(join(cwd, 'test.js'))) return ELSEWHERE;
        return typeof step === 'function' ? step({ ...request, cwd }) : step;
      }),
    );
  // Claude Code lets a model write over a file only after reading it.
  const writes = (files) =>
    Object.entries(files).flatMap(([path, content]) => [
      ...(existsSync(join(box.project, path))
        ? [({ cwd }) => ({ tool: 'Read', input: { file_path: join(cwd, path) } })]
        : []),
      ({ cwd }) => ({ tool: 'Write', input: { file_path: join(cwd, path), content } }),
    ]);

  model.entitle('Discounts for the shop');
  // Of the rules that match, the last one answers.
  model.on(/^/, OFF_SCRIPT);
  model.on(/what is this/i, WELCOME);
  model.on(/why cents/i, 'In floating point, 0.1 + 0.2 is not 0.3. Whole cents add up exactly.');
  model.on(/why 1950/i, ({ text }) =>
    text.includes('The carrier weighs the box')
      ? 'As I found above, the carrier takes 2000 g and weighs our 50 g box too.'
      : 'This conversation does not know. /fork-why src/shipping.js:1 finds the one that does.',
  );
  inShop(
    /^tidy/i,
    ...writes({ 'src/money.js': MONEY.replace(/Math.round.*/, 'cents * (percent / 100);') }),
    'Tidied percentOf. It reads better without the extra call.',
  );
  inShop(
    /^update.*readme/i,
    ...writes({ 'README.md': `${README}\nThe code TEA10 takes 10% off.\n` }),
    'The README now has the discount code.',
  );
  inShop(
    /^run.*test/i,
    { tool: 'Bash', input: { command: CHECK, description: 'Run the test' } },
    ({ text }) =>
      text.slice(text.lastIndexOf('"Run the test"')).includes('FAIL')
        ? 'The test fails. /fork-bisect can find the turn that broke it.'
        : 'The test passes.',
  );
  model.on(/Your approach:/, 'I am a script, and the one task that I know is: add discounts');
  for (const [brief, { files, summary }] of Object.entries(ATTEMPTS)) {
    inShop(new RegExp(`discount[^]*Your approach: ${brief}`, 'i'), ...writes(files), summary);
  }
}
