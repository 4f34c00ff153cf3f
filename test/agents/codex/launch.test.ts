import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { launchOf } from '../../../scripts/lib/agents/codex/launch.ts';
import { configValue, launchFromArgv } from '../../../scripts/lib/agents/codex/options.ts';
import { freedomOf, launchWithin } from '../../../scripts/lib/agents/codex/permissions.ts';
import { codexLog } from '../../support/records.ts';

test('options are read in every spelling, and a prompt is not one', () => {
  for (const line of ['-s read-only -m x', '-sread-only -m=x', '--sandbox=read-only --model x']) {
    const launch = launchFromArgv(['codex', ...line.split(' '), '--', '--yolo'], '/a');
    assert.equal(launch, { permissionMode: 'read-only', model: 'x', options: [] });
  }
  const { options } = launchFromArgv(
    ['codex', '-i', 'a.png', '--add-dir', '../b', '-p', 'p'],
    '/x/a',
  );
  assert.equal(options, ['--add-dir', '/x/b', '--profile', 'p']);
});

test('each degree of freedom comes back as itself, and the unclear as less', () => {
  for (const freedom of ['read', 'ask', 'edit', 'all']) {
    assert.is(freedomOf(launchWithin(freedom)), freedom);
  }
  const of = (line) => freedomOf(launchFromArgv(line.split(' '), '/a'));
  assert.is(of('codex'), 'ask');
  assert.is(of('codex -s danger-full-access -a on-request'), 'edit');
  assert.is(of('codex --yolo -c default_permissions=narrow'), 'read');
});

test('a closed thread does not pass on its full access', () => {
  const log = codexLog();
  log.add('turn_context', {
    approval_policy: 'never',
    sandbox_policy: { type: 'danger-full-access' },
  });
  const { permissionMode, options } = launchOf({ history: log.save().path });
  assert.equal(
    [permissionMode, configValue(options, 'approval_policy')],
    ['workspace-write', 'on-request'],
  );
});

test.run();
