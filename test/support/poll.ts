import { setTimeout as pause } from 'node:timers/promises';

const PATIENCE = Number(process.env.FORKMUX_TEST_SECONDS ?? 60);

/** Asks until the answer is truthy, and returns it. `describe` says what was seen instead. */
export async function until(
  ask,
  describe = () => String(ask),
  { seconds = PATIENCE, every = 25 } = {},
) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const answer = await ask();
    if (answer) return answer;
    if (Date.now() > deadline) throw new Error(`Gave up waiting: ${await describe()}`);
    await pause(every);
  }
}
