import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readText } from '../../../scripts/lib/system/files.ts';
import { projectScene, worktreeFork } from '../../support/editing.ts';
import { until } from '../../support/poll.ts';
import { inSandbox } from '../../support/sandbox.ts';
import { forkOf, paneNamed } from '../../support/scene.ts';
import { dataOf } from '../../support/talk.ts';
import { authors } from './support.ts';

test(
  "/fork-why finds the turn of Claude Code's own edit, not its fork, and /fork-to opens it there",
  inSandbox(async (box) => {
    const { repo, parent } = await projectScene(box);
    const file_path = repo.path('src/app.js');
    const edit = { tool: 'Edit', input: { file_path, old_string: 'ne 4', new_string: 'mit = 42' } };
    box.model.on(
      /raise the limit/,
      { tool: 'Read', input: { file_path } },
      edit,
      'Forty-two is what the proxy allows.',
    );
    await parent.ask('raise the limit');
    await parent.ask('now something else');
    const id = parent.session().sessionId;
    await (await forkOf(box, parent, 'a')).ask('and in the fork');

    const requests = box.model.requests.length;
    await parent.type('/fork-why src/app.js:4');
    await parent.shows(
      /turn 2 of 3[^]*Asked raise the limit[^]*Said +Forty-two is what the proxy allows/,
    );
    await parent.type('/fork-read 1');
    await parent.shows(/=== turn 2[^]*=== 3 user[^]*raise the limit/);
    await parent.type('/fork-to 1 --name author');
    const author = await paneNamed(box, 'author');
    assert.is(box.model.requests.length, requests);
    const { text } = await author.ask('why 42?');
    assert.match(text, 'what the proxy allows');
    assert.not.match(text, 'something else');

    await box.killServer();
    await box.json(['forget', id]);
    fs.rmSync(box.transcript(id));
    assert.equal(await authors(box, 'src/app.js:4'), {});
  }),
);

test(
  "a generator's line is known by checkpoint, and stays the fork's once it is merged",
  inSandbox(async (box) => {
    const { repo, parent } = await projectScene(box, { args: ['--allowedTools', 'Bash'] });
    repo.commit({ 'generate.sh': 'echo "const total = $((6 * 7));" >> src/app.js\n' });
    const { pane, node, folder } = await worktreeFork(box, parent, 'a');
    const hasRecorded = (event) =>
      readText(dataOf(box, 'checkpoints', `${node.id}.json`))?.includes(`"${event}"`);
    // A hosted model takes longer to answer than a checkpoint takes.
    const generate = async () => {
      await until(() => hasRecorded('prompt'));
      return { tool: 'Bash', input: { command: 'sh generate.sh' } };
    };
    box.model.on(/generate it/, generate, 'The total is generated.');
    fs.appendFileSync(folder.path('src/app.js'), 'const typedByHand = true;\n');
    await pane.ask('generate it');
    await until(() => hasRecorded('stop'));
    await box.json(['merge', 'a', '--from', parent.id]);

    assert.equal(await authors(box, 'src/app.js'), { 12: `${node.id} checkpoint` });
    await parent.type('/fork-why src/app.js:12');
    await parent.shows(/Known its command was running[^]*Asked generate it[^]*total is generated/);
  }),
);

test.run();
