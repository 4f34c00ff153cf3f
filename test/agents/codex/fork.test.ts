import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import {
  codexForkOf,
  codexNamed,
  codexThread,
  rolloutOf,
  startCodex,
  turnOf,
} from '../../support/codex.ts';
import { until } from '../../support/poll.ts';
import { inSandbox } from '../../support/sandbox.ts';
import { nodeNamed, viewer } from '../../support/scene.ts';

test(
  '$fork-that, $fork-this, $fork-queue and $fork-off work with no model request',
  inSandbox(async (box) => {
    const parent = await codexThread(box);
    const showing = await viewer(box, parent);
    assert.match(await parent.skill('$fork-that a'), 'Forked a from main');
    assert.is(box.model.requests.length, 1);
    assert.not.match((await parent.ask('said afterwards')).text, /fork-that|the fork "a"/);

    const child = await codexNamed(box, 'a');
    const sent = await child.ask('which word?');
    const node = await nodeNamed(box, 'a');
    assert.equal(
      [node.id, node.parent, node.provider],
      [sent.session, box.model.requests[0].session, 'codex'],
    );
    assert.match(sent.text, /reply to: the secret word is kumquat[^]*the fork "a" of "main"/);
    assert.not.match(sent.text, /said afterwards|fork-that/);
    assert.match(rolloutOf(box, node.id), `"forked_from_id":"${node.parent}"`);
    assert.is(await showing(), parent.id);

    await parent.skill('$fork-this b --mode window');
    const second = await codexNamed(box, 'b');
    assert.is(await showing(), second.id);
    assert.match(await second.skill('$fork-queue'), /main[^]* a [^]* b +\w+ +idle/);
    // Picked from the list of skills, as it is when nothing follows its name.
    await second.write('$fork-of');
    await second.shows(/Close a fork/);
    await second.keys('Enter');
    await second.shows(/› \$fork-off/);
    await second.keys('Enter');
    await until(async () => (await showing()) === parent.id && !(await second.exists()));
    assert.is(box.model.requests.length, 3);
  }),
);

test(
  'forks that start together each get their own thread, of their own parent',
  inSandbox(async (box) => {
    const parents = [await codexThread(box, { prompt: 'parent-0' })];
    parents.push(await (await startCodex(box)).ready());
    await parents[1].ask('parent-1');
    const prompts = [0, 1, 2, 3].map((at) => `-task ${at}: it's $(x) #(y);`);
    const nodes = await Promise.all(
      prompts.map((prompt, at) =>
        box.json(['that', `f${at}`, `--prompt=${prompt}`], {
          env: { TMUX_PANE: parents[at % 2].id },
        }),
      ),
    );
    for (const [at, node] of nodes.entries()) {
      const sent = () => box.model.requests.find(({ prompt }) => prompt === prompts[at]);
      const { session, text } = await turnOf(box, box.pane(node.pane_id), sent);
      assert.is(session, node.id);
      assert.equal(text.match(/reply to: parent-\d/g), [`reply to: parent-${at % 2}`]);
      assert.match(text, `the fork "f${at}"`);
    }
  }),
);

test(
  'an empty thread, an untouched fork, an earlier turn and a busy thread all fork',
  inSandbox(async (box) => {
    const parent = await codexThread(box, { prompt: '' });
    await parent.skill('$fork-that empty');
    await parent.ask('turn-1');
    await parent.ask('turn-2');
    const early = await codexForkOf(box, parent, 'early', '--at', '1');
    await early.skill('$fork-that nested');
    const release = box.model.hold(/turn-3/);
    await parent.type('turn-3');
    await parent.until(() => box.model.requests.length === 3);
    assert.is((await nodeNamed(box, 'main')).state, 'busy');
    await codexForkOf(box, parent, 'busy');
    release();

    for (const [name, turns] of Object.entries({
      empty: '',
      early: '1',
      nested: '1',
      busy: '123',
    })) {
      const { text, session } = await (await codexNamed(box, name)).ask(`in ${name}`);
      assert.is(session, (await nodeNamed(box, name)).id);
      assert.is(
        Array.from(text.matchAll(/^turn-(\d)/gm), ([, turn]) => turn).join(''),
        turns,
        name,
      );
      assert.not.match(text, 'released');
    }
  }),
);

test(
  'branch, checkout and restore come back to the same thread',
  inSandbox(async (box) => {
    const main = await codexThread(box);
    const showing = await viewer(box, main);
    await main.type('$fork-branch side ');
    const side = await codexNamed(box, 'side');
    await until(async () => (await showing()) === side.id);
    const { session } = await side.ask('my own words');
    await side.type('$fork-off ');
    await until(async () => (await showing()) === main.id && !(await side.exists()));

    await main.type('$checkout side ');
    const again = await codexNamed(box, 'side');
    await until(async () => (await showing()) === again.id);
    assert.is((await again.ask('reopened')).session, session);

    await box.killServer();
    assert.equal(
      (await box.json(['restore'])).map(({ name }) => name),
      ['main', 'side'],
    );
    const sent = await (await codexNamed(box, 'side')).ask('restored');
    assert.is(sent.session, session);
    assert.match(sent.text, /kumquat[^]*my own words[^]*reopened/);
    assert.not.match((await (await codexNamed(box, 'main')).ask('and you?')).text, 'my own words');
  }),
);

test(
  'a past thread is found and forked, and reopens after Codex has lost it',
  inSandbox(async (box) => {
    const past = await codexThread(box, { prompt: 'the flaky websocket test' });
    const fork = await codexForkOf(box, past, 'old');
    await fork.ask('a second thought');
    await box.json(['index', '--all', '--keyword']);
    await box.json(['off', 'old']);
    const here = await (await startCodex(box)).ready();
    await box.tmux('kill-pane', '-t', past.id);
    assert.match(await here.skill('$fork-detect second thought'), /second\W+thought/);
    await here.skill('$fork-to 1 --name found');
    assert.match(
      (await (await codexNamed(box, 'found')).ask('go on')).text,
      /websocket[^]*second thought/,
    );

    await box.json(['off', 'found']);
    fs.rmSync(`${box.home}/.codex/sessions`, { recursive: true });
    await box.json(['checkout', 'old', '--from', here.id]);
    const { text, session } = await (await codexNamed(box, 'old')).ask('still there?');
    assert.match(text, /websocket[^]*second thought/);
    assert.is(session, (await nodeNamed(box, 'old')).id);
  }),
);

test(
  "the tree follows Codex's own /fork, /new and /compact",
  inSandbox(async (box) => {
    const parent = await codexThread(box);
    const fork = await codexForkOf(box, parent, 'a');
    const before = await nodeNamed(box, 'a');
    await fork.type('/new');
    await fork.until(async () => !(await fork.format('#{pane_title}')).startsWith('a |'));
    await (await fork.ready()).ask('a fresh start');
    const fresh = await (await codexForkOf(box, fork, 'b')).ask('in b');
    assert.match(fresh.text, 'a fresh start');
    assert.not.match(fresh.text, 'kumquat');
    assert.is.not((await nodeNamed(box, 'a')).id, before.id);

    await parent.type('/fork');
    await parent.shows(/Thread forked from/);
    const { session } = await (await parent.ready()).ask('in its own fork');
    const nodes = await box.json(['queue', '--from', parent.id]);
    const own = nodes.find(({ current }) => current);
    assert.equal([own.id, own.parent], [session, before.parent]);

    box.model.on(/summar/i, 'the gist');
    await parent.type('/compact');
    await parent.shows(/compacted/i);
    await parent.skill('$fork-that c');
    const { text } = await (await codexNamed(box, 'c')).ask('in c');
    assert.match(text, 'the gist');
    assert.not.match(text, 'reply to: in its own fork');
  }),
);

test(
  'a turn that the user has just taken back is not in the fork',
  inSandbox(async (box) => {
    const parent = await codexThread(box, { prompt: 'the kept turn' });
    await parent.ask('the regretted turn');
    await parent.keys('Escape');
    await parent.shows(/esc again/);
    await parent.keys('Escape');
    await parent.shows(/(enter|↵).*(edit|rewind)/i);
    await parent.keys('Enter');
    await parent.until(
      async () =>
        !(await box.tmux('capture-pane', '-p', '-t', parent.id)).includes(
          'reply to: the regretted',
        ),
    );
    await parent.ready();
    await codexForkOf(box, parent, 'a');
    await parent.keys('C-u');
    await parent.skill('$fork-that b');
    for (const name of ['a', 'b']) {
      const { text } = await (await codexNamed(box, name)).ask('so?');
      assert.match(text, 'reply to: the kept turn');
      assert.not.match(text, 'regretted');
    }
  }),
);

test.run();
