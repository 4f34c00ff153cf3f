import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { writeHistory } from '../../../scripts/lib/agents/claude/seed.ts';
import { readConversation } from '../../../scripts/lib/agents/read.ts';
import { inSandbox } from '../../support/sandbox.ts';

test(
  'the real client forks at exactly each turn, after a rewind and a compaction',
  inSandbox(async (box) => {
    box.model.on(/^word-b$/, { tool: 'Bash', input: { command: 'echo out' } }, 'ran it');
    box.model.on(/summary/i, 'the-summary');
    const pane = await box.claude();
    for (const word of ['word-a', 'word-b', 'word-x']) await pane.ask(word);
    await pane.type('/rewind');
    await pane.shows(/\(current\)/);
    await pane.keys('Up');
    await pane.shows(/❯ word-x\s+No code changes/);
    await pane.keys('Enter');
    await pane.shows(/Restore conversation/);
    await pane.keys('Enter');
    await pane.shows(/─\n❯\sword-x/);
    await pane.keys('C-u');
    await pane.ask('word-c');
    await pane.type('/compact');
    await pane.shows(/Compacted/);
    await pane.ask('word-d');
    await pane.ask('word-e');

    const id = pane.session().sessionId;
    const transcript = { provider: 'claude', id, path: box.transcript(id) };
    const { turns, compactions, cwd } = await readConversation(transcript);
    assert.equal(
      turns.map(({ prompt }) => prompt),
      ['word-a', 'word-b', 'word-c', 'word-d', 'word-e'],
    );
    assert.equal([compactions.map(({ afterTurn }) => afterTurn), cwd], [[3], box.project]);

    const seen = [];
    for (const { end } of turns.slice(0, 4)) {
      const seed = join(box.base, 'seed.jsonl');
      await writeHistory(transcript, end, seed);
      await box.exec('claude', ['-p', '--resume', seed, '--fork-session', 'next']);
      seen.push(
        [...new Set(box.model.requests.at(-1).text.match(/word-\w|ran it|the-summary/g))].join(),
      );
    }
    assert.equal(seen.slice(0, 3), [
      'word-a',
      'word-a,word-b,ran it',
      'word-a,word-b,ran it,word-c',
    ]);
    assert.match(seen[3], /^the-summary,(word-c,)?word-d$/);
  }),
);

test.run();
