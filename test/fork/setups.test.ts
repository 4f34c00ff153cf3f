import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readText } from '../../scripts/lib/system/files.ts';
import { codexForkOf, codexPane, setUpCodex } from '../support/codex.ts';
import { until } from '../support/poll.ts';
import { cli, inSandbox } from '../support/sandbox.ts';
import { conversation, forkOf, paneNamed, viewer } from '../support/scene.ts';
import { pastConversation, standIn } from '../support/stand-in.ts';

const MANUAL = ['--permission-mode', 'manual'];

const withAndWithoutMod = (name, run) => {
  for (const mod of ['true', 'false'])
    test(
      `${name} (mod: ${mod})`,
      inSandbox((box) => run(Object.assign(box.env, { FORKMUX_MOD: mod }) && box)),
    );
};

async function chooseModel(pane, model) {
  await pane.type(`/model ${model}`);
  if ((await pane.shows(/Switch model\?|Set model to/))[0].startsWith('Switch'))
    await pane.keys('Enter');
  await pane.shows(/Set model to/);
}

withAndWithoutMod('plan mode is found behind the vim mode line', async (box) => {
  box.write('.claude/settings.json', { editorMode: 'vim' });
  const parent = await conversation(box, { args: ['--permission-mode', 'acceptEdits'] });
  await parent.keys('BTab');
  await parent.shows(/INSERT.*plan mode on/);
  await (await forkOf(box, parent, 'a')).shows(/plan mode on/);
});

withAndWithoutMod('a model is inherited as it was chosen', async (box) => {
  const env = { ANTHROPIC_DEFAULT_OPUS_MODEL: 'house-large', ANTHROPIC_MODEL: 'opusplan' };
  const parent = await conversation(box, { env, args: ['--permission-mode', 'plan'] });
  const planning = await forkOf(box, parent, 'a', '--permission-mode', 'acceptEdits');
  assert.match((await planning.ask('which?')).body.model, 'sonnet');
  await chooseModel(parent, 'opus');
  const chosen = await forkOf(box, parent, 'b', '--permission-mode', 'acceptEdits');
  assert.is((await chosen.ask('and now?')).body.model, 'house-large');
});

test(
  'a fork has the plan, and can /rewind the files that its parent changed',
  inSandbox(async (box) => {
    const parent = await conversation(box, { args: ['--permission-mode', 'acceptEdits'] });
    const file_path = join(box.project, 'made.txt');
    box.model.on(/make it/, { tool: 'Write', input: { file_path, content: 'x\n' } }, 'Made.');
    await parent.ask('make it');
    const fork = await forkOf(box, parent, 'a');
    await fork.type('/rewind');
    await fork.shows(/make it\s+made\.txt/);

    await parent.keys('BTab');
    await parent.shows(/plan mode on/);
    box.model.on(
      /plan it/,
      ({ text }) => ({
        tool: 'Write',
        input: { file_path: text.match(/\/\S+\/plans\/\S+\.md/)[0], content: 'Peel the fruit.' },
      }),
      'Planned.',
    );
    await parent.ask('plan it');
    const planner = await forkOf(box, parent, 'b');
    await planner.type('/plan');
    await planner.shows(/Current plan[^]*Peel the fruit/);
    assert.is(fs.readdirSync(join(box.claudeHome, 'plans')).length, 2);
  }),
);

test(
  'neither the first prompt nor the name is inherited, and claude may be an alias',
  inSandbox(async (box) => {
    const program = fs.realpathSync(join(box.bin, 'claude'));
    fs.rmSync(join(box.bin, 'claude'));
    await box.run(['install', '--yes']);
    const parent = await box.open([program, '-nalpha', '--init', 'only once']);
    await parent.shows(/reply to: only once/);
    await (await parent.ready()).type('/fork-that a');
    const fork = await paneNamed(box, 'a');
    await fork.ask('so?');
    assert.is(fork.session().name, 'a');
    assert.equal(
      box.model.requests.map(({ prompt }) => prompt),
      ['only once', 'so?'],
    );
    await box.json(['off', 'a']);
    await parent.type('/fork-checkout a');
    await parent.shows(/Reopened a/);
  }),
);

test(
  'a digest and an attachment go along to another agent',
  inSandbox(async (box) => {
    setUpCodex(box);
    const parent = await conversation(box);
    await (await forkOf(box, parent, 'a')).ask('try the quince');
    await box.json(['merge', 'a']);
    const old = pastConversation(box, { text: 'an old note on medlars' });
    await box.json(['attach', old, '--from', 'main']);
    await parent.ask('carry on');
    const codex = await codexForkOf(box, parent, 'b', '--agent', 'codex');
    await codex.trustHooks();
    const { text } = await codex.ask('so?');
    for (const word of ['quince', 'medlars']) assert.match(text, word);
  }),
);

test(
  'the model can fork and wait for a quick reply in one command',
  inSandbox(async (box) => {
    const parent = await conversation(box, { args: ['--allowedTools', 'Bash', ...MANUAL] });
    const command = `${cli} that a 'quick one' >/dev/null; ${cli} wait a`;
    box.model.on(/delegate/, { tool: 'Bash', input: { command } }, 'Back.');
    assert.match((await parent.ask('delegate')).text, 'reply to: quick one');
  }),
);

test(
  'a fork that dies as it starts is reported where the user is, with its last output',
  inSandbox(async (box) => {
    const from = standIn(box, 'read -r _; echo "no such option: --quince"; exit 2');
    const { terminal } = await viewer(box, await box.open());
    const { pane_id } = await box.json(['that', 'a', '--from', from]);
    await box.pane(pane_id).keys('Enter');
    await terminal.shows(/a has failed: no such option: --quince/);
  }),
);

test(
  "Codex is found when a wrapper's second thread started it",
  inSandbox(async (box) => {
    setUpCodex(box);
    const run = `require('child_process').spawnSync('codex', ['--no-daemon'], { stdio: 'inherit' })`;
    const wrapper = `new (require('worker_threads').Worker)(${JSON.stringify(run)}, { eval: true })`;
    const parent = codexPane(box, (await box.open(['node', '-e', wrapper])).id);
    await (await parent.ready()).ask('the word is kumquat');
    assert.match((await (await codexForkOf(box, parent, 'a')).ask('so?')).text, 'kumquat');
  }),
);

test(
  'through ps, no word of a first prompt becomes an option or a value',
  inSandbox(
    async (box) => {
      setUpCodex(box);
      box.write('project/loose.json', { permissions: { allow: ['Bash'] } });
      const prompt = 'add a --model option, as bash -c does with --settings loose.json -p here';
      const commands = [];
      for (const start of [
        ['claude', '--append-system-prompt', 'be brief'],
        ['codex', '--no-daemon', '--search'],
      ]) {
        const parent = await box.open([...start, prompt]);
        await parent.shows(/reply to: add a/);
        const fork = ['that', 'a', '--dry-run', '--from', parent.id];
        commands.push(await until(async () => (await box.run(fork)).stdout));
      }
      assert.match(commands[0], "--append-system-prompt 'be brief' ");
      assert.match(commands[1], '--search');
      assert.not.match(commands.join(), /--model option|loose|does with|--profile/);
    },
    { asMac: true },
  ),
);

test(
  'through ps, variables and options with spaces and newlines reach the fork exactly',
  inSandbox(
    async (box) => {
      const env = { GIT_SSH_COMMAND: 'ssh -o IdentitiesOnly=yes -i /k', NOTE: 'one\ntwo X=3' };
      const agents = JSON.stringify({ scout: { description: 'd', prompt: 'p' } }, null, 2);
      const parent = await conversation(box, {
        env,
        args: [
          '--append-system-prompt',
          'run with -x',
          '--agents',
          agents,
          '--allowedTools=Bash',
          ...MANUAL,
        ],
      });
      const script = 'printf "%s|%s|%s" "$GIT_SSH_COMMAND" "$NOTE" "$X" > $CLAUDE_CODE_SESSION_ID';
      const command = `sh ${box.write('show.sh', script)}`;
      box.model.on(/show them/, { tool: 'Bash', input: { command } }, 'Shown.');
      await parent.type('/fork-that slash');
      for (const fork of [await paneNamed(box, 'slash'), await forkOf(box, parent, 'shell')]) {
        const { session, text } = await fork.ask('show them');
        assert.match(text, 'scout');
        assert.is(
          await until(() => readText(join(box.project, session))),
          `${env.GIT_SSH_COMMAND}|${env.NOTE}|`,
        );
      }
    },
    { asMac: true },
  ),
);

test.run();
