import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { codexForkOf, codexNamed, codexThread, setUpCodex } from '../../support/codex.ts';
import { inSandbox } from '../../support/sandbox.ts';
import { conversation, forkOf } from '../../support/scene.ts';

const WIDE = 'sandbox_mode = "danger-full-access"\napproval_policy = "never"';

/** What a request tells the model that it may do. Of each statement, the last one holds. */
function grantedIn({ text, body, headers }) {
  const last = (tag) => text.match(new RegExp(`<${tag}[ >][^]*?</${tag}>`, 'g'))?.at(-1);
  return {
    sandbox: JSON.parse(headers['x-codex-turn-metadata']).sandbox_mode,
    files: last('permission_profile'),
    rules: last('permissions instructions'),
    isPlanning: /^<collaboration_mode>\W*Plan Mode/.test(last('collaboration_mode')),
    model: body.model,
    effort: body.reasoning?.effort,
  };
}

const PARENTS = {
  'read-only by a flag, under a wide config': {
    config: WIDE,
    args: ['-s', 'read-only', '-a', 'on-request', '-m', 'gpt-other'],
    sandbox: 'read-only',
  },
  'given another folder and an effort': {
    args: ['--add-dir', '../shared', '-c', 'model_reasoning_effort=high', '-a', 'never'],
    sandbox: 'workspace-write',
  },
  'under a profile of permissions': {
    config: 'permissions.narrow.filesystem = { ":minimal" = "read", ":workspace_roots" = "read" }',
    args: ['-c', 'default_permissions=narrow'],
    sandbox: 'read-only',
  },
};

for (const [title, { sandbox, ...options }] of Object.entries(PARENTS)) {
  test(
    `a fork has just what its parent has, reopened too: ${title}`,
    inSandbox(async (box) => {
      fs.mkdirSync(join(box.home, 'shared'));
      const parent = await codexThread(box, options);
      const granted = grantedIn(box.model.requests[0]);
      assert.is(granted.sandbox, sandbox);
      await parent.skill('$fork-that a');
      assert.equal(grantedIn(await (await codexNamed(box, 'a')).ask('forked')), granted);
      await box.json(['off', 'a']);
      await box.json(['checkout', 'a', '--from', parent.id]);
      assert.equal(grantedIn(await (await codexNamed(box, 'a')).ask('reopened')), granted);
    }),
  );
}

test(
  'plan mode carries over, a config widened since does not, and only a flag widens a fork',
  inSandbox(async (box) => {
    const parent = await codexThread(box);
    await parent.type('/plan');
    await parent.shows(/Plan mode/);
    const config = join(box.home, '.codex/config.toml');
    box.write(config, `${WIDE}\n${fs.readFileSync(config, 'utf8')}`);

    const planned = grantedIn(await (await codexForkOf(box, parent, 'a')).ask('in a'));
    assert.equal([planned.sandbox, planned.isPlanning], ['workspace-write', true]);
    assert.equal(planned, grantedIn(await parent.ask('in main')));

    const mode = (name) => ['--permission-mode', name];
    const wide = await codexForkOf(box, parent, 'b', ...mode('danger-full-access'));
    const asked = grantedIn(await wide.ask('in b'));
    assert.equal([asked.sandbox, asked.isPlanning], ['danger-full-access', false]);
    const refused = await box.run(['that', 'c', '--from', parent.id, ...mode('everything')]);
    assert.is(refused.exitCode, 2);
    assert.match(refused.stderr, /"everything".*read-only/);
  }),
);

test(
  'a narrower mode chosen in /permissions is inherited at once, before the first prompt too',
  inSandbox(async (box) => {
    const parent = await codexThread(box, { prompt: '' });
    const sandboxOf = async (pane) => grantedIn(await pane.ask('what may you do?')).sandbox;
    const narrow = async (pane) => {
      await pane.type('/permissions');
      await pane.choose(/Read Only/);
      await pane.shows(/• Permission.*Read Only/);
    };
    const wide = await codexForkOf(box, parent, 'wide');
    await narrow(parent);
    assert.is(await sandboxOf(await codexForkOf(box, parent, 'a')), 'read-only');
    await narrow(wide);
    assert.is(await sandboxOf(await codexForkOf(box, wide, 'b')), 'read-only');
  }),
);

test(
  'no permission is gained by crossing to the other agent and back',
  inSandbox(async (box) => {
    setUpCodex(box, WIDE);
    const parent = await conversation(box, { args: ['--permission-mode', 'default'] });
    const codex = await codexForkOf(box, parent, 'a', '--agent', 'codex');
    await codex.shows(/Hooks need review/);
    assert.is((await box.json(['queue', '--all']))[1].detail, 'trust the hooks?');
    await codex.trustHooks();
    const sent = await codex.ask('in Codex');
    assert.match(sent.text, /reply to: the secret word is kumquat[^]*Another coding agent/);
    assert.is(grantedIn(sent).sandbox, 'read-only');

    const claude = await forkOf(box, codex, 'b', '--agent', 'claude');
    const { text } = await claude.ask('in Claude Code');
    assert.match(text, /kumquat[^]*reply to: in Codex/);
    assert.not.match(text, /You are Codex|sandbox_mode|environment_context|the fork "a" of/);
    assert.match(
      fs.readFileSync(box.transcript(claude.session().sessionId), 'utf8'),
      '"permissionMode":"default"',
    );
  }),
);

test.run();
