import fs from 'node:fs';
import { homedir } from 'node:os';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { claudeTranscripts } from '../../../scripts/lib/agents/claude/files.ts';
import { runningSessions } from '../../../scripts/lib/agents/claude/sessions.ts';
import { fromPs, processes } from '../../../scripts/lib/system/processes.ts';
import { testWith } from '../../support/needs.ts';

const folder = (name) => {
  fs.mkdirSync(`${homedir()}/.claude/${name}`, { recursive: true });
  return `${homedir()}/.claude/${name}`;
};

testWith('ps')(
  'with ps, as on macOS, a file that is older than its process is not taken for open',
  () => {
    Object.assign(processes, fromPs);
    const openWith = (startedAt) => {
      const session = { pid: process.pid, sessionId: 'one', cwd: '/', startedAt };
      fs.writeFileSync(`${folder('sessions')}/${process.pid}.json`, JSON.stringify(session));
      return runningSessions().map(({ id }) => id);
    };
    assert.equal(openWith(Date.now()), ['one']);
    assert.equal(openWith(Date.now() - 3_600_000), []);
  },
);

test('a hidden file is no conversation', () => {
  for (const name of ['one', '._one', '', '..', 'agent-a1'])
    fs.writeFileSync(`${folder('projects/-app')}/${name}.jsonl`, '');
  assert.equal(
    claudeTranscripts().map(({ id }) => id),
    ['one'],
  );
});

test.run();
