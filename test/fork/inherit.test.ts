import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { processes } from '../../scripts/lib/system/processes.ts';
import { until } from '../support/poll.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation, forkOf, nodeNamed, paneNamed } from '../support/scene.ts';
import { standIn } from '../support/stand-in.ts';

test(
  "a fork has its parent's model, effort, permission mode, options and environment",
  inSandbox(async (box) => {
    mkdirSync(join(box.project, 'extra'));
    const parent = await conversation(box, {
      args: [
        '--model',
        'sonnet',
        '--effort',
        'low',
        '--permission-mode',
        'plan',
        '--add-dir',
        'extra',
        '--disallowedTools',
        'WebFetch',
        'WebSearch',
      ],
      env: { ANTHROPIC_CUSTOM_HEADERS: 'x-team: rowing' },
    });
    await parent.type('/fork-that slash');
    await forkOf(box, parent, 'shell');
    for (const name of ['slash', 'shell']) {
      const child = await paneNamed(box, name);
      await child.shows(/plan mode on/);
      const { body, headers } = await child.ask(`in ${name}`);
      assert.is(body.model, box.model.requests[0].body.model);
      assert.is(body.output_config.effort, 'low');
      assert.is(headers['x-team'], 'rowing');
      assert.not.match(JSON.stringify(body.tools.map(({ name }) => name)), 'WebFetch');
      assert.ok(processes.argv(child.session().pid).includes(join(box.project, 'extra')));
    }
  }),
);

test(
  'what the user changed since the last turn is inherited too',
  inSandbox(async (box) => {
    const parent = await conversation(box, {
      args: ['--model', 'sonnet', '--effort', 'low', '--permission-mode', 'acceptEdits'],
    });
    await parent.type('/model opus');
    if ((await parent.shows(/Switch model\?|Set model to/))[0].startsWith('Switch'))
      await parent.keys('Enter');
    await parent.shows(/Set model to/);
    await parent.type('/effort high');
    await parent.until(() =>
      readFileSync(box.transcript(parent.session().sessionId), 'utf8').includes('Set effort level'),
    );
    await parent.keys('BTab');
    await parent.shows(/plan mode on/);

    const child = await forkOf(box, parent, 'a');
    await child.shows(/plan mode on/);
    const [ours, theirs] = [(await child.ask('child')).body, (await parent.ask('parent')).body];
    assert.match(ours.model, 'opus');
    assert.equal([ours.model, ours.output_config], [theirs.model, theirs.output_config]);
  }),
);

test(
  "a late variable and the caller's PATH reach the fork, and no listing shows them",
  inSandbox(async (box) => {
    const from = standIn(box, 'echo "$LATE|$STALE|$CLAUDE_CODE_SESSION_ID|"; exec cat');
    await box.open();
    await box.tmux('set-environment', '-g', 'STALE', 'only in the server');
    mkdirSync(join(box.base, 'mine'));
    renameSync(box.env.FORKMUX_CLAUDE, join(box.base, 'mine/claude'));
    const env = {
      FORKMUX_CLAUDE: '',
      PATH: `${box.base}/mine:${box.env.PATH}`,
      LATE: "it's $(a) secret",
      CLAUDE_CODE_SESSION_ID: from,
    };
    const pane = box.pane((await box.json(['that', 'a'], { env })).pane_id);
    await pane.shows(/^it's \$\(a\) secret\|\|\|/);
    assert.not.match(await pane.format('#{pane_start_command}'), 'secret');
    assert.not.match(await box.tmux('show-environment', '-t', pane.id), 'secret');
    assert.equal(readdirSync(join(box.home, '.cache/forkmux/launch')), []);
  }),
);

const ODD = `my_app.v2 #(touch pwned) #[x] $(touch pwned) it's ${'long'.repeat(50)};`;

test(
  'an odd, long folder behind a link works, and a prompt arrives as text',
  inSandbox(
    async (box) => {
      symlinkSync(box.project, join(box.home, 'link'));
      const parent = await conversation(box, { cwd: join(box.home, 'link') });
      const typed = `-v it's "odd" #(touch pwned) $(touch pwned) \`x\` 😀 \\;`;
      await parent.type(`/fork-that typed ${typed}`);
      await parent.until(() => box.model.requests.some(({ prompt }) => prompt === typed));

      const long = `- ${'a line\u2028 of text 😀\n'.repeat(4400)}end;`;
      assert.ok(Buffer.byteLength(long) > 100_000);
      await box.json(['that', 'long', '--from', parent.id, '--prompt', '-'], { input: long });
      const { text } = await until(() =>
        box.model.requests.find(({ text }) => text.includes('end;')),
      );
      assert.is(text.split('of text 😀').length, 4401);
      assert.match(text, 'kumquat');
      assert.is(await (await paneNamed(box, 'long')).format('#{session_path}'), box.project);
      assert.not(existsSync(join(box.project, 'pwned')));

      const refused = await box.run(['that', 'huge', '--from', parent.id, '--prompt', '-'], {
        input: 'x'.repeat(5e6),
      });
      assert.match(refused.stderr, 'over 120000 bytes');
    },
    { folder: ODD },
  ),
);

test(
  'a trust question is left to the user, and shown as waiting',
  inSandbox(async (box) => {
    const parent = await conversation(box);
    mkdirSync(join(box.base, 'unknown'));
    const node = await box.json([
      'that',
      'a',
      '--from',
      parent.id,
      '--dir',
      join(box.base, 'unknown'),
      '--wait',
    ]);
    assert.equal([node.state, node.detail], ['waiting', 'trust this folder?']);
    assert.is((await nodeNamed(box, 'a')).state, 'waiting');
  }),
);

test.run();
