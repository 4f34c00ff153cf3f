import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { cli, inSandbox } from '../support/sandbox.ts';
import { conversation } from '../support/scene.ts';
import { standIn } from '../support/stand-in.ts';
import { nodeStart, paired, peakMemory, report } from './measure.ts';

// `that`, in an open conversation. The fork is a stand-in, so that its start-up is not timed.
await inSandbox(async (box) => {
  const parent = await conversation(box);
  const { sessionId, pid } = parent.session();
  standIn(box);
  const env = { TMUX_PANE: parent.id, CLAUDE_CODE_SESSION_ID: sessionId, CLAUDE_PID: String(pid) };
  const that = ['that', 'a', '--mode', 'window'];
  const after = () => box.json(['off', 'a']);
  for (const megabytes of [1, 10]) {
    const filler = `${JSON.stringify({ type: 'filler', text: 'x'.repeat(9000) })}\n`;
    appendFileSync(box.transcript(sessionId), filler.repeat(megabytes * 100));
    await parent.ask(`${megabytes} MB`);
    const times = await paired({
      baseline: nodeStart(box),
      ours: () => box.run(that, { env, reject: true }),
      after,
    });
    report(`that, ${megabytes} MB transcript`, {
      ...times,
      target: 3,
      megabytes: await peakMemory(box, [cli, ...that], { env }),
    });
    await after();
  }
})();

for (const count of [1000, 10_000]) {
  await inSandbox(async (box) => {
    const ids = Array.from({ length: count }, () => randomUUID());
    const node = (at) => ({
      name: `fork-${at}`,
      parent: at ? ids[Math.floor((at - 1) / 5)] : null,
      children: ids.slice(at * 5 + 1, at * 5 + 6),
      created_at: new Date().toISOString(),
      cwd: box.project,
      mode: 'window',
      pane_id: `%${at}`,
    });
    box.write('.claude/forks.json', {
      sessions: Object.fromEntries(ids.map((id, at) => [id, node(at)])),
    });
    await box.open();
    const times = await paired({
      baseline: nodeStart(box),
      ours: () => box.run(['queue'], { reject: true }),
    });
    report(`queue, ${count} nodes`, {
      ...times,
      target: count === 1000 ? 2 : undefined,
      megabytes: await peakMemory(box, [cli, 'queue']),
    });
  })();
}
