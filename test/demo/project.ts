/** The shop that the demo works in. past.ts has the conversations that wrote it. */
export const CHECK = 'node test.js';

export const README = `# shop

Prices a cart. Test it with \`${CHECK}\`.
`;

export const MONEY = `export function percentOf(cents, percent) {
  return Math.round((cents * percent) / 100);
}
`;

export const SHIPPING = `const PARCEL_GRAMS = 1950;

export function shipping(items) {
  const grams = items.reduce((sum, item) => sum + item.grams, 0);
  return Math.ceil(grams / PARCEL_GRAMS) * 500;
}
`;

export const CART = `import { percentOf } from './money.js';
import { shipping } from './shipping.js';

export function total(items) {
  const goods = items.reduce((sum, item) => sum + item.cents, 0);
  return goods + percentOf(goods, 8) + shipping(items);
}
`;

const TEST = `import { total } from './src/cart.js';

const teapot = { cents: 1999, grams: 1000 };

expect('one teapot', total([teapot]), 2659);
expect('two parcels', total([teapot, teapot]), 5318);

function expect(name, got, wanted) {
  if (got === wanted) return console.log(\`ok \${name}\`);
  console.log(\`FAIL \${name}: \${got} cents, not \${wanted}\`);
  process.exitCode = 1;
}
`;

/** The first commit, which no conversation wrote. */
export const START = {
  'package.json': `${JSON.stringify({ type: 'module', scripts: { test: CHECK } }, null, 2)}\n`,
  'README.md': README,
  'test.js': TEST,
};
