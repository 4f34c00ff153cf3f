import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { codexPane, codexThread } from '../support/codex.ts';
import { folder } from '../support/folders.ts';
import { until } from '../support/poll.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation, forkOf, nodeNamed, paneNamed, rewindTo, viewer } from '../support/scene.ts';

/** Makes a folder that the client opens without a question. Call it before any client starts. */
function trusted(box, name) {
  const path = folder(box, name);
  box.trust(path);
  return path;
}

async function reopenedIn(box, id, cwd) {
  const there = async () =>
    (await box.panes()).map(box.pane).find((pane) => {
      const session = pane.session();
      return session?.sessionId === id && session.cwd === cwd;
    });
  return (await until(there, () => box.tmux('capture-pane', '-p'))).ready();
}

async function end(pane) {
  await pane.type('/exit');
  await pane.until(async () => !(await pane.exists()));
}

const storedOutput = ({ text }) => text.match(/saved to: (.*)/)[1];

test(
  'claude --continue finds a copy and a moved conversation, each with its own logs and results',
  inSandbox(async (box) => {
    const [copied, moved] = ['the copy', 'new_app.v2'].map((name) => trusted(box, name));
    const task = { description: 'look', prompt: 'look around', run_in_background: false };
    box.model.on(
      /count/,
      { tool: 'Bash', input: { command: 'seq 30000' } },
      { tool: 'Agent', input: task },
      'Counted.',
    );
    const args = ['--permission-mode', 'default', '--allowedTools', 'Bash(seq:*)'];
    const original = await conversation(box, { args });
    const output = storedOutput(await original.ask(`count for ${box.project}`));
    const { sessionId: id } = original.session();
    const before = box.transcript(id);
    await end(original);
    await box.exec('claude', ['-p', 'an older topic'], { cwd: moved, reject: true });

    async function continued(cwd, session) {
      const sent = await (await box.claude({ args: ['--continue'], cwd })).ask('where now?');
      const own = box.transcript(session).replace('.jsonl', '');
      assert.is(sent.session, session);
      assert.match(sent.text, `count for ${box.project}`);
      assert.match(sent.text, 'Counted.');
      assert.is(dirname(storedOutput(sent)), join(own, 'tool-results'));
      assert.match(fs.readFileSync(storedOutput(sent), 'utf8'), /\n30000\s*$/);
      const log = fs.readdirSync(join(own, 'subagents')).find((name) => name.endsWith('.jsonl'));
      const [first] = fs.readFileSync(join(own, 'subagents', log), 'utf8').split('\n');
      assert.equal([JSON.parse(first).sessionId, JSON.parse(first).cwd], [session, cwd]);
      return sent;
    }

    const bytes = fs.readFileSync(before);
    const copy = await box.json(['copy', '~/the copy', '--from', id]);
    assert.equal([copy.parent, copy.cwd, copy.state], [id, copied, 'stopped']);
    assert.ok(fs.readFileSync(before).equals(bytes) && fs.existsSync(output));
    await continued(copied, copy.id);

    await box.json(['move', '../new_app.v2', '--from', id]);
    assert.not(fs.existsSync(before));
    const { text } = await continued(moved, id);
    assert.match(text, `moved this conversation from ${box.project} to ${moved}`);
  }),
);

test(
  '/move ends with the user in the same pane, in the new folder, with every turn',
  inSandbox(async (box) => {
    const to = trusted(box, "it's #(here) $(now)");
    const pane = await conversation(box, { args: ['--permission-mode', 'plan'] });
    const { sessionId: id } = pane.session();
    const before = box.transcript(id);
    const release = box.model.hold(/slow job/, 'the slow answer');
    await pane.type('slow job');
    await pane.until(() => box.model.requests.length === 2);
    await pane.type("/move ~/it's #(here) $(now)");
    release();

    assert.is((await reopenedIn(box, id, to)).id, pane.id);
    assert.is(box.model.requests.length, 2);
    await pane.shows(/plan mode on/);
    const sent = await pane.ask('still there?');
    assert.is(sent.session, id);
    assert.match(sent.text, /reply to: the secret word is kumquat[^]*slow job[^]*the slow answer/);
    assert.match(JSON.stringify(sent.body), `working directory: ${to}`);
    assert.not(fs.existsSync(before));

    await pane.type('/move ../project');
    assert.is((await reopenedIn(box, id, box.project)).id, pane.id);
    assert.match((await pane.ask('and back?')).text, 'reply to: still there?');
    assert.is((await nodeNamed(box, 'main')).cwd, box.project);
  }),
);

test(
  'a model that moves its own conversation ends its turn, and the shell behind it is kept',
  inSandbox(async (box) => {
    const to = trusted(box, 'other');
    await box.run(['install', '--yes']);
    box.model.on(/go over/, { tool: 'Bash', input: { command: 'forkmux move ~/other' } }, 'Gone.');
    const shell = await box.open();
    const showing = await viewer(box, shell);
    await shell.type(`claude --permission-mode default --allowedTools 'Bash(forkmux:*)'`);
    const { sessionId: id } = (await shell.ready()).session();
    await shell.type('go over');

    const pane = await reopenedIn(box, id, to);
    assert.is(await showing(), pane.id);
    assert.match((await pane.ask('arrived?')).text, /Moving the conversation[^]*Gone\./);
    await pane.type('/exit');
    await until(async () => (await showing()) === shell.id);
    await shell.type('echo $((6 * 7))');
    await shell.shows(/^42$/m);
  }),
);

test(
  'a busy conversation is waited for, and a fork that nobody has typed in moves too',
  inSandbox(async (box) => {
    const to = trusted(box, 'other');
    const parent = await conversation(box);
    const { sessionId: id } = parent.session();
    await forkOf(box, parent, 'idea');
    const release = box.model.hold(/slow job/, 'the slow answer');
    await parent.type('slow job');
    await parent.until(() => parent.session().status === 'busy');
    const moving = box.run(['move', to, '--from', parent.id]);
    await new Promise((resolve) => moving.stderr.once('data', resolve));
    release();
    assert.match((await moving).stderr, `Waiting for ${id} to end its turn`);
    assert.match((await (await reopenedIn(box, id, to)).ask('done?')).text, 'the slow answer');

    await box.json(['move', to, '--from', 'idea']);
    const fork = await reopenedIn(box, (await nodeNamed(box, 'idea')).id, to);
    const { text } = await fork.ask('which word?');
    assert.match(text, 'kumquat');
    assert.not.match(text, 'slow job');
  }),
);

test(
  '/fork-dir takes the user to a copy, whose model gets the memory files only if asked',
  inSandbox(async (box) => {
    const [bare, furnished] = ['bare', 'furnished'].map((name) => trusted(box, name));
    fs.rmdirSync(furnished);
    box.write('project/CLAUDE.md', 'Always answer in haiku.');
    const parent = await conversation(box, { args: ['--permission-mode', 'plan'] });
    const project = dirname(box.transcript(parent.session().sessionId));
    box.write(join(project, 'memory/MEMORY.md'), 'The user likes quinces.');
    const showing = await viewer(box, parent);

    await parent.type('/fork-dir ~/furnished');
    await parent.shows(/There is no folder/);
    await parent.type('/fork-dir ~/furnished --create --with-memory');
    await parent.shows(/Memory copied: ~\/project\/CLAUDE.md/);
    const copy = await paneNamed(box, 'furnished');
    assert.is(await showing(), copy.id);
    assert.is(copy.session().cwd, furnished);
    await copy.shows(/plan mode on/);
    await parent.ask('said afterwards');
    const { text, body } = await copy.ask('which word?');
    assert.match(text, 'reply to: the secret word is kumquat');
    assert.not.match(text, 'said afterwards');
    assert.match(JSON.stringify(body), 'likes quinces');

    const { command, memory } = await box.json(['copy', bare, '--from', parent.id, '--no-open']);
    assert.equal(memory.left, [join(box.project, 'CLAUDE.md'), join(project, 'memory/MEMORY.md')]);
    const opened = await (await box.open(['sh', '-c', command])).ready();
    await opened.shows(/plan mode on/);
    assert.match((await opened.ask('and here?')).text, 'reply to: said afterwards');
    assert.equal(fs.readdirSync(bare), []);
  }),
);

test(
  '/fork-dir and /move straight after /rewind carry what the model now has',
  inSandbox(async (box) => {
    const [copied, moved] = ['copied', 'moved'].map((name) => trusted(box, name));
    const pane = await conversation(box);
    const { sessionId: id } = pane.session();
    await pane.ask('wrong turn');
    await rewindTo(pane, 'wrong turn');
    await pane.type(`/fork-dir ${copied}`);
    const copy = await (await paneNamed(box, 'copied')).ask('in the copy?');
    await pane.ask('another mistake');
    await rewindTo(pane, 'another mistake');
    await pane.type(`/move ${moved}`);
    const original = await (await reopenedIn(box, id, moved)).ask('after the move?');
    for (const { text } of [copy, original]) {
      assert.match(text, 'kumquat');
      assert.not.match(text, /wrong turn|another mistake/);
    }
  }),
);

test(
  'a branch moves in its place, and the trust question is left to the user',
  inSandbox(async (box) => {
    const to = trusted(box, 'other');
    const parent = await conversation(box);
    const showing = await viewer(box, parent);
    await parent.type('/fork-branch side');
    const branch = await paneNamed(box, 'side');
    await branch.ask('on the side');
    const { sessionId: id } = branch.session();
    await branch.type('/move ~/other');
    assert.match((await (await reopenedIn(box, id, to)).ask('so?')).text, 'reply to: on the side');
    assert.is(await showing(), branch.id);

    await branch.type('/move ~/unknown --create');
    await until(async () => (await nodeNamed(box, 'side')).detail === 'trust this folder?');
    assert.match(box.transcript(id), '-unknown/');
  }),
);

test(
  'one that is open outside tmux is refused, and one that cannot be moved opens again as it was',
  inSandbox(async (box) => {
    const to = trusted(box, 'other');
    // With nothing installed yet, no hook tells forkmux of this one's server.
    const hidden = await box.claude();
    await hidden.ask('hello');
    const before = hidden.session();
    const elsewhere = { env: { TMUX_TMPDIR: folder(box, 'no-server') } };
    const { stderr } = await box.run(['move', to, '--from', before.sessionId], elsewhere);
    assert.match(stderr, 'is open outside this tmux');
    assert.is(hidden.session().pid, before.pid);

    const pane = await conversation(box);
    const { sessionId: id, pid } = pane.session();

    box.write(dirname(box.transcript(id)).replace(/project$/, 'other'), 'a file in the way');
    await pane.type('/move ~/other');
    await pane.until(() => (pane.session()?.pid ?? pid) !== pid);
    const { text } = await (await reopenedIn(box, id, box.project)).ask('what happened?');
    assert.match(text, /kumquat[^]*could not move this conversation/);
  }),
);

test(
  'the conversations of a project that is renamed under them open again under its new name',
  inSandbox(async (box) => {
    const to = trusted(box, 'renamed');
    const parent = await conversation(box);
    const fork = await forkOf(box, parent, 'idea');
    await fork.ask('an idea');
    const ids = [parent, fork].map((pane) => pane.session().sessionId);
    fs.renameSync(box.project, to);
    const { exitCode, stderr } = await box.run(['move', '--project', 'project', 'renamed'], {
      cwd: box.home,
    });
    fs.mkdirSync(box.project);
    assert.is(exitCode, 0, stderr);
    assert.match((await (await reopenedIn(box, ids[0], to)).ask('word?')).text, 'kumquat');
    assert.match(
      (await (await reopenedIn(box, ids[1], to)).ask('idea?')).text,
      'reply to: an idea',
    );
  }),
);

test(
  'a Codex thread is copied by its own fork, which the printed command opens',
  inSandbox(async (box) => {
    const to = folder(box, 'other');
    box.write('project/AGENTS.md', 'Always answer in haiku.');
    await codexThread(box, { config: `projects."${to}".trust_level = "trusted"` });
    const from = box.model.requests[0].session;
    const copy = await box.json(['copy', to, '--from', from, '--no-open', '--with-memory']);
    assert.equal(copy.memory.copied, [join(box.project, 'AGENTS.md')]);
    const pane = await codexPane(box, (await box.open(['sh', '-c', copy.command])).id).ready();
    const sent = await pane.ask('which word?');
    assert.is(sent.session, copy.id);
    assert.match(sent.text, 'reply to: the secret word is kumquat');
    assert.match(sent.text, `<cwd>${to}</cwd>`);
    assert.is((await box.json(['sessions', to]))[0].id, copy.id);
  }),
);

test.run();
