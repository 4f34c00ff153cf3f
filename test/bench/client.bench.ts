/** What forkmux adds inside Claude Code, beside a client that has none of it. */
import { setTimeout as pause } from 'node:timers/promises';
import { isAlive } from '../support/pane.ts';
import { until } from '../support/poll.ts';
import { sandbox } from '../support/sandbox.ts';
import { pastConversation } from '../support/stand-in.ts';
import { median, nodeStart, paired, report, timed } from './measure.ts';

/** Lets the work that follows a turn or a start end, so that it is not charged to the next round. */
const rest = () => pause(1500);

for (const way of ['mod', 'hooks']) {
  const [bare, ours] = [await sandbox(), await sandbox()];
  try {
    await ours.json(['install', '--yes'], { env: { FORKMUX_MOD: String(way === 'mod') } });
    await promptToRequest(way, bare, ours);
    for (const turns of [100, 1000]) await forkToPrompt(way, bare, ours, turns);
  } finally {
    await Promise.all([bare.stop(), ours.stop()]);
  }
}

async function promptToRequest(way, ...boxes) {
  const [baseline, ours] = await Promise.all(
    boxes.map(async (box) => {
      const pane = await box.claude();
      return async (round) => {
        const text = `Please add cache ${round} in front of the user lookup`;
        const arrived = new Promise((resolve) =>
          box.model.on(new RegExp(text), () => (resolve(performance.now()), 'Done.')),
        );
        await pane.write(text);
        await rest();
        const start = performance.now();
        await pane.keys('Enter');
        const ms = (await arrived) - start;
        await pane.ready();
        await rest();
        return ms;
      };
    }),
  );
  const times = await paired({ baseline, ours });
  const starts = [];
  while (starts.length < 21) starts.push(await timed(nodeStart(boxes[0])));
  report(`${way}: added to a prompt's ${times.baselineMs.toFixed(0)} ms to the request`, {
    ms: times.ms - times.baselineMs,
    baselineMs: median(starts),
    target: way === 'mod' ? 0.2 : undefined,
  });
  for (const box of boxes) await box.killServer();
}

async function forkToPrompt(way, bare, ours, turns) {
  const [plain, forking] = await Promise.all(
    [bare, ours].map(async (box) => {
      const id = pastConversation(box, { turns, text: 'words of a question '.repeat(500) });
      const parent = await box.claude({ args: ['--resume', id] });
      await parent.ask('one more');
      return { box, id, parent, window: `${await parent.format('#{session_name}')}:1` };
    }),
  );
  async function untilPrompt({ box, window }, start) {
    const screen = () => box.tmux('capture-pane', '-p', '-t', window).catch(() => '');
    await rest();
    const ms = await timed(async () => {
      await start();
      await until(async () => /mode on/.test(await screen()), screen, { every: 15 });
    });
    const pid = Number(await box.pane(window).format('#{pane_pid}'));
    await box.tmux('kill-window', '-t', window);
    await until(() => !isAlive(pid));
    return ms;
  }
  const times = await paired({
    rounds: 11,
    warmUp: 1,
    baseline: () =>
      untilPrompt(plain, () =>
        bare.tmux(
          'new-window',
          '-d',
          '-t',
          plain.window,
          '-c',
          bare.project,
          'claude',
          '--resume',
          plain.id,
          '--fork-session',
        ),
      ),
    async ours(round) {
      await forking.parent.write(`/fork-that f${round} --mode window`);
      return untilPrompt(forking, () => forking.parent.keys('Enter'));
    },
  });
  report(`${way}: /fork-that to a prompt, ${turns / 100} MB`, {
    ...times,
    baseline: 'tmux and claude',
    target: way === 'mod' ? 1.15 : undefined,
  });
  for (const box of [bare, ours]) await box.killServer();
}
