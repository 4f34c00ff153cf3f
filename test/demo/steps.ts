import { CHECK, MONEY } from './project.ts';

const shows = (pattern) => (view) => view.isIdle && pattern.test(view.screen);

/** The tour. `isDone` and `meanwhile` are given what the user has before them: see guide.ts. */
export const STEPS = [
  {
    goal: 'Ask on the side, in a fork',
    type: '/fork-this aside Why cents?',
    isDone: (view) => view.isInFork && shows(/add up exactly|I am a script/)(view),
  },
  {
    goal: 'Close it, and be back where you were',
    type: '/fork-off',
    isDone: ({ isInFork }) => !isInFork,
  },
  {
    goal: 'Race three forks',
    type: `/fork-explore add discounts --check "${CHECK}"`,
    meanwhile: ({ trials }) =>
      trials.length > 0 && 'Each fork works in a worktree of its own, and is then checked…',
    isDone: ({ trials }) => trials.length > 0 && trials.every(({ done }) => done),
  },
  {
    goal: 'See which passed',
    type: '/fork-compare',
    isDone: shows(/^ +explore-\d.*: [A-Z]/m),
  },
  {
    goal: 'Keep the best, and close them all',
    type: '/fork-pick explore-2',
    isDone: (view) => view.shop.read('src/cart.js')?.includes('code') && shows(/Closed /)(view),
  },
  {
    goal: 'Ask for a change',
    type: 'Tidy up money.js',
    isDone: ({ shop, isIdle }) => isIdle && shop.read('src/money.js') !== MONEY,
  },
  {
    goal: 'And for another',
    type: 'Update the README',
    isDone: ({ shop, isIdle }) => isIdle && shop.read('README.md')?.includes('TEA10'),
  },
  {
    goal: 'Make sure that all is well',
    type: 'Run the test',
    isDone: shows(/The test (fails|passes)/),
  },
  {
    goal: 'See what each turn changed',
    type: '/fork-log',
    isDone: shows(/^ +\d+ {2}Run.*test/im),
  },
  {
    goal: 'Find the turn that broke it',
    type: `/fork-bisect --check "${CHECK}"`,
    isDone: shows(/broke the check|The check (passes|failed)/),
  },
  {
    goal: 'Put that one file back to turn 1',
    type: '/fork-rewind 1 src/money.js',
    isDone: ({ shop, isIdle }) => isIdle && shop.read('src/money.js') === MONEY,
  },
  {
    goal: 'Search every past conversation',
    type: '/fork-search charged twice',
    isDone: shows(/\d+% · /),
  },
  {
    goal: 'Learn why a parcel is 1950 grams',
    type: '/fork-why src/shipping.js:1',
    isDone: shows(/leaves 1950/),
  },
  {
    goal: 'Fork that old conversation, and ask it',
    type: '/fork-to 1 Why 1950?',
    isDone: ({ isInFork, screen }) => isInFork && screen.includes('As I found above'),
  },
];

export const THE_END = 'That was the tour. Ctrl-b F u shows every conversation. Ctrl-b d ends it.';
