import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { reconcile } from '../../scripts/lib/live/reconcile.ts';
import { newNode } from '../../scripts/lib/tree/tree.ts';

function rootSeenWithoutPane(process) {
  const root = newNode({ id: 'r', name: 'main', provider: 'claude', cwd: '/work' });
  Object.assign(root, { pane_id: '%0', socket: '/socket', server: '1:1', process: '7:1' });
  const live = [{ id: 'r', provider: 'claude', cwd: '/work', process }];
  reconcile(new Map([['r', root]]), { panes: [], running: live });
  return root;
}

test('a root that is still exiting after its server died stays one to restore', () => {
  const { socket, ended } = rootSeenWithoutPane('7:1');
  assert.equal([socket, ended], ['/socket', undefined]);
});

test('a root that was resumed outside tmux does not', () => {
  assert.is(rootSeenWithoutPane('8:1').socket, undefined);
});

test.run();
