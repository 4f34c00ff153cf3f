import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { atEachStep, FAULTS, runWithFault } from '../support/faults.ts';
import { filesOf, folder, held, recordsOf } from '../support/folders.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation, paneNamed } from '../support/scene.ts';

const uuidsOf = (records) => records.map(({ uuid }) => uuid);

/** The conversation is filed once, with every record and the stored result that it names. */
function assertWhole(box, { id, log }) {
  const transcripts = filesOf(box, id).filter((path) => path.endsWith(`${id}.jsonl`));
  assert.is(transcripts.length, 1);
  const records = recordsOf(transcripts[0]);
  assert.equal(uuidsOf(records), uuidsOf(log.records));
  const [, output] = records[2].message.content[0].content.match(/saved to: (.*)/);
  assert.is(fs.readFileSync(output, 'utf8'), 'all of the output');
  assert.is(recordsOf(join(dirname(transcripts[0]), id, 'subagents/agent-a1.jsonl')).length, 1);
  return records;
}

for (const fault of FAULTS) {
  test(
    `${fault} at each step of a move leaves one whole conversation, and the next move works`,
    inSandbox(async (box) => {
      const to = folder(box, 'a longer name');
      const treeFile = join(box.claudeHome, 'forks.json');
      const hit = await atEachStep(fault, async (run) => {
        const past = held(box);
        const { id, path } = past;
        const node = {
          cwd: box.project,
          created_at: '2026-03-01T10:00:00Z',
          pane_id: null,
          children: [],
        };
        const point = { bytes: fs.statSync(path).size };
        box.write(treeFile, {
          sessions: {
            [id]: { ...node, name: 'main', parent: null, children: ['fork'] },
            fork: { ...node, name: 'fork', parent: id, point },
          },
        });

        const move = ['move', to, '--from', id];
        const { exitCode, stderr } = await run(box, move);
        if (fault !== 'SIGKILL' && exitCode !== 0)
          assert.match(stderr, /The disk is (full|read-only)/);
        assertWhole(box, past);

        await box.json(move);
        assert.ok(assertWhole(box, past).every(({ cwd }) => cwd === to));
        assert.is(filesOf(box, id).length, 3);
        const { sessions } = JSON.parse(fs.readFileSync(treeFile, 'utf8'));
        assert.equal(
          [sessions[id].cwd, sessions.fork.point.bytes],
          [to, fs.statSync(box.transcript(id)).size],
        );
      });
      assert.is(hit.filter((step) => /^rename .*projects.*\.jsonl$/.test(step)).length, 2);
    }),
  );
}

test(
  'a copy onto a full disk leaves no part of itself',
  inSandbox(async (box) => {
    const to = folder(box, 'other');
    const past = held(box);
    const filed = dirname(past.path).replace(/project$/, 'other');
    await atEachStep('ENOSPC', async (run) => {
      fs.rmSync(filed, { recursive: true, force: true });
      const { exitCode } = await run(box, ['copy', to, '--from', past.id]);
      assertWhole(box, past);
      assert.is(fs.existsSync(filed) ? fs.readdirSync(filed).length : 0, exitCode === 0 ? 2 : 0);
    });
  }),
);

test(
  'an open conversation whose move is killed is moved by the next, and opens as it was run',
  inSandbox(async (box) => {
    const to = folder(box, 'other');
    box.trust(to);
    const pane = await conversation(box, { args: ['--permission-mode', 'plan'] });
    const { sessionId: id } = pane.session();
    const move = ['move', to, '--from', id];
    const { signal } = await runWithFault(box, move, { at: 2, matching: /^rename .*projects/ });
    assert.is(signal, 'SIGKILL');
    await box.json(move);
    const shell = await box.open();
    await shell.type(`forkmux checkout ${id}`);
    await shell.shows(/Reopened main/);
    const reopened = await paneNamed(box, 'main');
    assert.is(reopened.session().cwd, to);
    await reopened.shows(/plan mode on/);
    assert.match((await reopened.ask('which word?')).text, 'reply to: the secret word is kumquat');
  }),
);

test.run();
