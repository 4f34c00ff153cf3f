/** What the README shows, typed into the real clients. */
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { codexNamed, codexPane, setUpCodex } from './support/codex.ts';
import { projectScene } from './support/editing.ts';
import { answers } from './support/exploring.ts';
import { popupIn } from './support/popup.ts';
import { folderAt } from './support/repository.ts';
import { inSandbox } from './support/sandbox.ts';
import { conversation, nodeNamed, paneNamed } from './support/scene.ts';
import { pastConversation } from './support/stand-in.ts';

test(
  'fork with the whole history and no model request, see the tree, and close the fork',
  inSandbox(async (box) => {
    const parent = await conversation(box);
    await parent.type('/fork-that try-go');
    const fork = await paneNamed(box, 'try-go');
    await parent.type('/fork-queue');
    await parent.shows(/└─ .*try-go/);
    assert.is(box.model.requests.length, 1);
    assert.match((await fork.ask('which word?')).text, 'kumquat');
    await (await popupIn(box)).shows(/└─ . try-go/);

    await fork.type('/fork-off');
    await parent.until(async () => !(await fork.exists()));
    assert.not.match((await parent.ask('and here?')).text, 'which word?');
  }),
);

test(
  'explore three approaches, compare them, and merge the one that passes',
  inSandbox(async (box) => {
    const { repo, parent } = await projectScene(box);
    answers(box, 'conservative', 'wrong');
    answers(box, 'balanced', 'right', 'I chose an LRU.');
    answers(box, 'ambitious', 'far off');
    await parent.type('/explore add a cache --check "grep -q right answer.txt"');
    await parent.shows(/Started 3 forks/);
    await parent.until(async () =>
      (await box.json(['compare', '--from', parent.id])).every(
        ({ check }) => typeof check?.passed === 'boolean',
      ),
    );
    await parent.type('/fork-compare');
    await parent.shows(
      /explore-1 +conservative +done +failed[^]*explore-2 +balanced +done +passed/,
    );

    await parent.type('/merge explore-2');
    await parent.shows(/Merged explore-2/);
    assert.is(repo.read('answer.txt'), 'right');
    assert.match((await parent.ask('go on')).text, 'I chose an LRU.');
  }),
);

test(
  'go back to a snapshot, with its words and its files',
  inSandbox(async (box) => {
    const { repo, parent } = await projectScene(box);
    await parent.type('/snapshot before-refactor');
    await parent.shows(/Saved .*before-refactor/);
    repo.write({ 'draft.txt': 'ruined' });
    await parent.ask('a wrong turn');

    await parent.type('/fork-this redo --at before-refactor --worktree');
    const { text } = await (await paneNamed(box, 'redo')).ask('which word?');
    assert.match(text, 'kumquat');
    assert.not.match(text, 'a wrong turn');
    assert.is(folderAt((await nodeNamed(box, 'redo')).cwd).read('draft.txt'), 'not committed');
  }),
);

test(
  'find a past conversation and fork it, then continue in Codex',
  inSandbox(async (box) => {
    const past = pastConversation(box, { text: 'The websocket test is flaky' });
    setUpCodex(box);
    const parent = await conversation(box);
    await parent.type('/fork-detect that flaky websocket test');
    await parent.shows(/1\. .*The websocket test is flaky/);
    await parent.type('/fork-to 1');
    const found = await parent.until(async () =>
      (await box.json(['queue', '--all'])).find((node) => node.parent === past),
    );
    assert.match((await (await paneNamed(box, found.name)).ask('why?')).text, 'is flaky');

    await parent.type('/fork-that review --agent codex');
    await codexPane(box, (await nodeNamed(box, 'review')).pane_id).trustHooks();
    assert.match((await (await codexNamed(box, 'review')).ask('which word?')).text, 'kumquat');
  }),
);

test.run();
