import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { attemptsFor } from '../../scripts/lib/explore/approaches.ts';

const field = (asked, usual = 3) =>
  attemptsFor({ task: 'a task', ...asked }, usual)
    .map(({ approach, agent }) => (agent ? `${agent}:${approach}` : approach))
    .join(' ');

test('the count comes from the option, the approaches or the setting', () => {
  assert.is(field({}), 'conservative balanced ambitious');
  assert.is(field({}, 2), 'conservative balanced');
  assert.is(field({ count: 1 }), 'balanced');
  assert.is(field({ approach: ['x', ' y '] }), 'x y');
  assert.is(field({ approach: ['conservative'], count: 2 }), 'conservative balanced');
});

test('agents that race get the same briefs, unless the count has no room for that', () => {
  const agent = ' Codex, claude ';
  assert.is(field({ agent }), 'codex:balanced claude:balanced');
  assert.is(field({ agent, approach: ['x', 'y'] }), 'codex:x claude:x codex:y claude:y');
  assert.is(field({ agent, approach: ['x', 'y'], count: 2 }), 'codex:x claude:y');
});

test('no approach is dropped silently, and there are at most sixteen', () => {
  assert.throws(() => field({ approach: ['x', 'y'], count: 1 }), /too few for 2 approaches/);
  assert.throws(() => field({ agent: 'claude,codex', count: 1 }), /too few for 2 agents/);
  assert.throws(() => field({ approach: [...'abcdefghi'], agent: 'claude,codex' }), /not 18/);
  assert.throws(() => field({ agent: ',' }), /--agent cannot be/);
  assert.throws(() => field({ agent: 'claude,codex', model: 'opus' }), /--model/);
});

test.run();
