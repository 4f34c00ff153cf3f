// The client cancels the calls of a hook that is overtaken, as one for completion is by the next key.
// That would strand a program that the hook had started, so such work runs in the session's name.

const jobs: (() => void)[] = [];
let wake: (() => void) | undefined;

/** Call it once, as the session starts. */
export async function runDetachedJobs(): Promise<never> {
  for (;;) {
    await new Promise<void>((resolve) => (wake = resolve));
    for (const job of jobs.splice(0)) job();
  }
}

export function detached<T>(work: () => Promise<T>): Promise<T> {
  return new Promise((resolve) => {
    jobs.push(() => resolve(work()));
    wake?.();
  });
}
