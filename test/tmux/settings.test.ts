import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { until } from '../support/poll.ts';
import { inSandbox } from '../support/sandbox.ts';
import { nodeNamed, paneNamed } from '../support/scene.ts';
import { standIn } from '../support/stand-in.ts';

const HOSTILE = `
set -g base-index 1
set -g pane-base-index 1
set -g renumber-windows on
set -g detach-on-destroy off
set -g remain-on-exit on
set -g allow-rename on
set -g aggressive-resize on
set -g mode-keys vi
set -g default-command 'exec sh -l'
set -g update-environment 'DISPLAY PATH'
set-hook -g after-new-window 'run-shell ~/gone.sh'
set-hook -g after-split-window 'run-shell ~/gone.sh'
set-hook -g after-new-session 'display-message welcome'
`;

/** A terminal on another server, so that this one has no session but the user's. */
async function terminalOn(box, ...command) {
  const clients = async () =>
    (await box.tmux('list-clients', '-F', '#{client_name}')).split('\n').filter(Boolean);
  const before = await clients();
  const inner = ['env', '-u', 'TMUX', 'tmux', '-S', box.socket, ...command];
  const outer = ['-f', '/dev/null', '-S', `${box.base}/outer`];
  await box.exec('tmux', [...outer, 'new-session', '-d', '-x', '160', '-y', '50', ...inner]);
  const name = await until(async () => (await clients()).find((one) => !before.includes(one)));
  return async (format) =>
    (await box.tmux('list-clients', '-F', `#{client_name} ${format}`))
      .split('\n')
      .find((line) => line.startsWith(`${name} `))
      .slice(name.length + 1);
}

test(
  'the main job works under a hostile tmux.conf',
  inSandbox(
    async (box) => {
      await box.run(['install', '--yes'], { reject: true });
      const parent = await box.claude();
      await parent.ask('the secret word is kumquat');
      const shown = await terminalOn(box, 'attach', '-t', parent.id);
      await box.tmux('set-option', '-g', 'destroy-unattached', 'on');

      for (const mode of ['session', 'window', 'pane']) {
        const name = `v1.${mode}`;
        await parent.type(`/fork-that ${name} --mode ${mode} try ${mode}`);
        await (await paneNamed(box, name)).shows(new RegExp(`reply to: try ${mode}`));
      }
      await parent.type('/checkout v1.window');
      const fork = box.pane((await nodeNamed(box, 'v1.window')).pane_id);
      await until(async () => (await shown('#{pane_id}')) === fork.id);
      await fork.type('/merge');
      await fork.shows(/Merged/);
      await box.json(['off', 'v1.window']);
      await until(async () => !(await fork.exists()));
      assert.match((await parent.ask('what came?')).text, 'reply to: try window');

      // The session that the terminal leaves must outlive that.
      await parent.type('/checkout v1.session');
      const apart = await paneNamed(box, 'v1.session');
      await until(async () => (await shown('#{pane_id}')) === apart.id);
      assert.ok(await parent.exists());
      // tmux shows the failure of the user's hook over some pane, until they leave that.
      await box.tmux('copy-mode', '-q', '-t', apart.id);
      await apart.type('/fork-off');
      await until(async () => (await shown('#{pane_id}')) === parent.id);
    },
    { tmuxConfig: HOSTILE },
  ),
);

test(
  "in a session group, only the user's own terminal moves, and it stays in its session",
  inSandbox(async (box) => {
    const from = standIn(box);
    const first = await box.json(['that', 'first', '--from', from]);
    const session = await box.pane(first.pane_id).format('#{session_id}');
    const other = await box.tmux('new-window', '-P', '-F', '#{pane_id}', '-t', session, 'cat');
    const theirs = await terminalOn(box, 'attach', '-t', other);
    const mine = await terminalOn(box, 'new-session', '-t', session, '-s', 'mine');
    await box.tmux('select-window', '-t', 'mine:0');

    const env = { TMUX: `${box.socket},1,0`, TMUX_PANE: first.pane_id };
    const { pane_id } = await box.json(['this', 'second', '--mode', 'window', '--from', 'first'], {
      env,
    });
    assert.is(await mine('#{session_name} #{pane_id}'), `mine ${pane_id}`);
    assert.is(await theirs('#{pane_id}'), other);
  }),
);

test.run();
