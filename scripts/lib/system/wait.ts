const BATCH = 8;

export const pause = (ms: number): Promise<void> => new Promise((done) => setTimeout(done, ms));

/** Asks until there is an answer. Gives undefined once `seconds` have passed without one. */
export async function poll<T>(
  ask: () => Promise<T | undefined | false> | T | undefined | false,
  { seconds, every = 50 }: { seconds: number; every?: number },
): Promise<T | undefined> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const answer = await ask();
    if (answer) return answer;
    if (Date.now() >= deadline) return undefined;
    await pause(every);
  }
}

/** Stops the whole process, for code that cannot await. */
export const block = (ms: number): void =>
  void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

/** Maps a few items at a time, for work that starts a process for each. */
export async function mapInBatches<T, R>(items: T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let at = 0; at < items.length; at += BATCH)
    results.push(...(await Promise.all(items.slice(at, at + BATCH).map(work))));
  return results;
}
