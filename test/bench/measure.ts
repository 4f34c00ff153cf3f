export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * Times `ours` and `baseline` in turns, so that both meet the same load, and gives their medians.
 * A function that returns a number has timed itself, in milliseconds. `after` is not timed.
 */
export async function paired({ ours, baseline, after, rounds = 21, warmUp = 2 }) {
  const times = { ours: [], baseline: [] };
  for (let round = -warmUp; round < rounds; round++) {
    for (const [name, work] of Object.entries({ baseline, ours })) {
      let own;
      const ms = await timed(async () => (own = await work(round + warmUp)));
      if (round >= 0) times[name].push(typeof own === 'number' ? own : ms);
    }
    await after?.(round + warmUp);
  }
  return { ms: median(times.ours), baselineMs: median(times.baseline) };
}

export const nodeStart = (box) => () => box.exec(process.execPath, ['-e', '0']);

/** The peak resident memory, in MB, of one run of Node with these arguments. */
export async function peakMemory(box, args, options = {}) {
  const probe = box.write(
    `${box.base}/peak.cjs`,
    `process.on('exit', () => require('fs').writeSync(2, '\\npeak ' + process.resourceUsage().maxRSS));`,
  );
  // A process starts with its parent's peak, so a small one stands in between.
  const argv = ['-c', '"$@"; exit', 'sh', process.execPath, '-r', probe, ...args];
  const { stderr } = await box.exec('sh', argv, options);
  return Number(stderr.match(/peak (\d+)$/)[1]) / 1024;
}

/** Prints one figure beside its baseline, and whether it meets `target`, the most for the ratio. */
export function report(name, { ms, baselineMs, baseline = 'node -e 0', target, megabytes }) {
  const ratio = ms / baselineMs;
  const verdict = target ? `target ${target}x ${ratio <= target ? 'met' : 'MISSED'}` : '';
  const memory = megabytes ? `${megabytes.toFixed(0)} MB` : '';
  const figures = `${ms.toFixed(0)} ms / ${baselineMs.toFixed(0)} ms (${baseline}) = ${ratio.toFixed(2)}x`;
  console.log([name.padEnd(48), figures, verdict, memory].filter(Boolean).join('  '));
}
