import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { findProgram } from '../../scripts/lib/system/programs.ts';
import { projectScene } from '../support/editing.ts';
import { answers } from '../support/exploring.ts';
import { testWith } from '../support/needs.ts';
import { until } from '../support/poll.ts';
import { inSandbox, root } from '../support/sandbox.ts';
import { conversation } from '../support/scene.ts';
import { pastConversation } from '../support/stand-in.ts';

const page = fs.readFileSync(join(root, 'docs/scripting.md'), 'utf8');
const recipes = new Map(
  [...page.matchAll(/^```sh\n(#!.*\n# (\S+)[^]*?)^```/gm)].map(([, text, name]) => [name, text]),
);

const TOOLS = ['jq', 'fzf'];
const testRecipe = testWith(...TOOLS);

/** Saves a script of the page in the sandbox, with the tools that the page names. */
function recipe(box, name) {
  for (const tool of TOOLS) fs.symlinkSync(findProgram(tool), join(box.bin, tool));
  return box.write(name, recipes.get(name));
}

const openForks = async (box) =>
  (await box.json(['queue', '--all'])).filter(({ parent, closed }) => parent && !closed);

test('every script on the page is run below', () => {
  assert.equal([...recipes.keys()], ['fan-out.sh', 'pick.sh', 'first-pass.sh']);
  assert.is(page.match(/^#!/gm).length, recipes.size);
});

testRecipe(
  'fan out over a list of files',
  inSandbox(async (box) => {
    const parent = await conversation(box);
    const files = ['a.sql', 'my file.sql', "it's $(x).sql", '-d.sql', '缓存.sql'];
    const input = files.join('\r\n').replace('\n', '\n\n');
    const script = recipe(box, 'fan-out.sh');
    const { stdout, stderr, exitCode } = await box.exec('sh', [script, parent.id, 'Review'], {
      input,
    });
    assert.is(exitCode, 0, stderr);
    assert.is(stdout, files.map((file) => `## ${file}\nreply to: Review ${file}`).join('\n'));
    assert.ok(box.model.requests.every(({ text }) => text.includes('kumquat')));
    assert.equal(await openForks(box), []);
  }),
);

testRecipe(
  'pipe hits to fzf',
  inSandbox(async (box) => {
    pastConversation(box, { text: 'The websocket drops behind the proxy' });
    const id = pastConversation(box, { text: 'The websocket test is flaky' });
    const script = recipe(box, 'pick.sh');
    const shell = await box.open();
    await shell.type(`sh ${script} websocket`);
    await shell.shows(/2\/2/);
    await shell.keys('-l', "'flaky");
    await shell.shows(/1\/2/);
    await shell.shows(/answer 1/);
    await shell.keys('Enter');
    const fork = await until(async () => (await openForks(box))[0]);
    assert.is(fork.parent, id);
    await box.pane(fork.pane_id).shows(/The websocket test is flaky/);
  }),
);

testRecipe(
  'merge the first fork that passes',
  inSandbox(async (box) => {
    const { repo, parent } = await projectScene(box);
    answers(box, 'conservative', 'wrong');
    answers(box, 'balanced', 'right');
    answers(box, 'ambitious', 'right, and more');
    const script = recipe(box, 'first-pass.sh');
    const run = (check) => box.exec('sh', [script, parent.id, 'answer it', check]);

    const merged = await run('grep -q right answer.txt');
    assert.is(merged.exitCode, 0, merged.stderr);
    assert.is(repo.read('answer.txt'), 'right');
    assert.equal(await openForks(box), []);

    box.env.FORKMUX_EXPLORE_PARALLELISM = '1';
    const none = await run('false');
    assert.is(none.exitCode, 1);
    assert.match(none.stderr, /explore-1 +balanced +done +failed/);
    assert.is((await openForks(box)).length, 1);
  }),
);

test.run();
