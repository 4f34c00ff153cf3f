import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { codexNamed, codexPane, codexThread } from '../support/codex.ts';
import { refusalOf, storedTree } from '../support/forks.ts';
import { until } from '../support/poll.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation, forkOf, nodeNamed, paneNamed, viewer } from '../support/scene.ts';

const inPane = (box, { id }) => ({ env: { TMUX: `${box.socket},1,0`, TMUX_PANE: id } });

test(
  'conversations that were never forked are listed, announced, gone to and restored',
  inSandbox(async (box) => {
    const codex = await codexThread(box, { prompt: 'a thread on quinces' });
    const claude = await box.claude({ args: ['--disallowedTools', 'WebFetch'] });
    await claude.ask('the secret word is kumquat');
    const [exited, killed] = [await box.claude(), await box.claude()];
    for (const pane of [exited, killed]) await pane.ask('soon over');
    const nodes = await box.json(['queue', '--all']);
    assert.equal(
      nodes.map(({ pane_id, project, title }) => [pane_id, project, Boolean(title)]).sort(),
      [codex, claude, exited, killed].map(({ id }) => [id, 'project', true]),
    );

    const showing = await viewer(box, codex);
    const release = box.model.hold(/slow/);
    await claude.type('slow work');
    const segment = () => claude.format('#{@forkmux_state} #{@forkmux_path}');
    await claude.until(async () => (await segment()) === 'busy project: Scripted conversation');
    release();
    await showing.terminal.shows(/project: Scripted conversation has finished/);
    await box.json(['next'], inPane(box, codex));
    assert.is.not(await showing(), codex.id);

    await exited.type('/exit');
    await box.tmux('kill-pane', '-t', killed.id);
    // With no command of ours in between.
    const open = () => Object.values(storedTree(box).sessions).filter(({ ended }) => !ended);
    await until(() => open().length === 2);
    await box.killServer();
    const restored = await box.json(['restore']);
    assert.equal(restored.map(({ provider }) => provider).sort(), ['claude', 'codex']);
    const paneOf = (agent) => restored.find(({ provider }) => provider === agent).pane_id;
    const { text, body } = await (await box.pane(paneOf('claude')).ready()).ask('so?');
    assert.match(text, 'kumquat');
    assert.not.ok(body.tools.some(({ name }) => name === 'WebFetch'));
    const thread = await codexPane(box, paneOf('codex')).ready();
    assert.match((await thread.ask('and?')).text, 'quinces');
    assert.is(await thread.format('#{session_name}'), 'user1');
  }),
);

test(
  "new lays out a day's work, and names follow rename and the clients' own /rename",
  inSandbox(async (box) => {
    const first = await codexThread(box, { prompt: '' });
    const shop = join(box.home, 'shop');
    fs.mkdirSync(shop);
    box.trust(shop);
    const billing = await box.json(['new', 'billing', 'start here', '--dir', shop, '--wait']);
    assert.equal([billing.parent, billing.cwd, billing.provider], [null, shop, 'claude']);
    assert.is((await box.json(['wait', 'billing'])).at(0).reply, 'reply to: start here');
    const quoted = await box.run(['send', 'billing', 'try /fork-that', '--wait']);
    assert.is(quoted.stdout, 'reply to: try /fork-that');
    assert.match(
      (await box.run(['export', 'billing', '--format', 'markdown'])).stdout,
      'try /fork-that',
    );
    assert.is(await refusalOf(box, ['new', 'billing']), 'name_taken');
    const yesterday = await box.json(['new', 'daily']);
    await box.tmux('kill-pane', '-t', yesterday.pane_id);
    const today = await box.json(['new', 'daily']);
    assert.is((await box.json(['checkout', 'daily', '--from', billing.pane_id])).id, today.id);
    await box.tmux('kill-pane', '-t', today.pane_id);
    await box.json(['new', 'notes', '--agent', 'codex', '--mode', 'window'], inPane(box, first));
    const notes = await codexNamed(box, 'notes');
    assert.not.match((await notes.ask('hello')).text, /start here|is now the fork/);

    await box.json(['rename', 'billing', 'invoices']);
    const pane = await paneNamed(box, 'invoices');
    assert.is(await pane.format('#{session_name}'), 'invoices');
    await pane.type('/rename Tax rules');
    await pane.until(
      async () => (await pane.format('#{@forkmux_path} #{session_name}')) === 'Tax-rules Tax-rules',
    );
    assert.is((await nodeNamed(box, 'Tax-rules')).id, billing.id);
    await notes.type('/rename jottings');
    await nodeNamed(box, 'jottings');

    await box.json(['off', 'jottings']);
    await until(async () => !(await notes.exists()));
  }),
);

test(
  'every command has one name everywhere, and hints are worded for where they are read',
  inSandbox(async (box) => {
    const codex = await codexThread(box);
    assert.match(await codex.skill('$fork-tree'), /main +root/);
    assert.match(await codex.skill('$fork-checkout nobody'), /\$fork-\w+ /);
    const claude = await box.claude();
    await claude.ask('hello');
    await claude.type('/fork-search kumquat');
    await claude.shows(/1\. [^]*\/fork-to/);
    await claude.type('/fork-off nobody');
    await claude.shows(/No fork is named "nobody"\. \/fork-\w+ --all/);
    assert.match((await box.run(['off', 'nobody'])).stderr, /\. forkmux \w+ --all/);

    await claude.write('/snaps');
    await claude.shows(/\/fork-snapshots /);
    assert.not.match(await claude.screen(), /Another name/);
    for (const { name } of await box.json(['help'])) {
      for (const file of [`.claude/commands/fork-${name}.md`, `.codex/skills/fork-${name}`])
        assert.ok(fs.existsSync(join(box.home, file)), file);
    }
  }),
);

test(
  'a bare fork names itself, a bare checkout offers a choice, and checkout - goes back',
  inSandbox(async (box) => {
    const parent = await conversation(box);
    const showing = await viewer(box, parent);
    await parent.type('/fork-that');
    const fork = await paneNamed(box, 'fork-1');
    await parent.type('/fork-checkout');
    await parent.shows(/\[ go \].*fork-1/);
    await parent.type('/fork-checkout fork-1');
    await until(async () => (await showing()) === fork.id);
    await fork.type('/fork-checkout -');
    await until(async () => (await showing()) === parent.id);

    await forkOf(box, parent, 'a');
    await box.claude();
    assert.is((await box.json(['queue', '--from', 'main']))[0].id, parent.session().sessionId);
  }),
);

test.run();
