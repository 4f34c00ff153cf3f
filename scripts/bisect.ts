import { defineCommand, type Result } from './lib/cli/command.ts';
import { commandStart } from './lib/cli/hints.ts';
import { FROM, timeoutOption } from './lib/cli/options.ts';
import type { Caller } from './lib/conversation/caller.ts';
import { lastBisectPath, reportOf } from './lib/history/bisect-report.ts';
import { bisect, type Bisected, type BisectRequest, planBisect } from './lib/history/bisect.ts';
import { ForkmuxError, UsageError } from './lib/system/errors.ts';
import { parseJson, readText } from './lib/system/files.ts';
import { harmless, shellQuote } from './lib/system/text.ts';
import { startWorker } from './lib/system/workers.ts';
import { patchText } from './lib/ui/code-changes.ts';

const MOST_LINES_IN_HOOK = 40;

export default defineCommand<Partial<BisectRequest>, Bisected | { started: true }>({
  summary: 'Find the turn that broke a check',
  details:
    "It runs the check on the files of about log2(turns) turns, in a scratch worktree that is set up as a fork's is. As a slash command it runs in the background and tells you, and without --check shows its last result.",
  group: 'Code',
  quotes: true,
  options: [
    {
      flags: '--check <command>',
      description: 'a shell command that exits with 0 where all is well',
    },
    timeoutOption('a run that takes longer has failed'),
    FROM,
  ],
  examples: [
    'forkmux bisect --check "npm test"',
    'forkmux bisect --check "make lint" --from try-go',
  ],
  async run({ check, from, timeout }, { caller, interactive, note }) {
    const last =
      caller.inHook &&
      check === undefined &&
      parseJson<Bisected>(readText(lastBisectPath(caller.conversation!.id)));
    if (last) return resultOf(last, caller);
    if (check === undefined) throw new UsageError('Say what is broken: --check "npm test".');
    const request = { check, from, timeout };
    const plan = await planBisect(request, caller);
    if (caller.inHook) {
      const job = { request, caller, prefix: commandStart(caller) };
      startWorker('bisect', [], ['pipe', 'ignore', 'ignore']).stdin!.end(JSON.stringify(job));
      return {
        json: { started: true },
        text: () =>
          caller.viaMod
            ? 'Bisecting in the background. The result will show here.'
            : `Bisecting in the background. You will be told, and ${job.prefix}bisect then shows the result.`,
      };
    }

    const bisected = await untilInterrupted((signal) =>
      bisect(plan, {
        signal,
        onRun: (label, { passed }) =>
          interactive && note(`${label}: ${passed ? 'passes' : 'fails'}`),
      }),
    );
    return resultOf(bisected, caller, from);
  },
});

function resultOf(bisected: Bisected, caller: Caller, from?: string): Result<Bisected> {
  const target = from === undefined ? '' : ` --from ${shellQuote(from)}`;
  const [headline, ...rest] = reportOf(bisected, commandStart(caller), target);
  const patch = caller.inHook
    ? bisected.patch?.split('\n', MOST_LINES_IN_HOOK).join('\n')
    : bisected.patch;
  const more =
    patch !== bisected.patch &&
    `… ${commandStart(caller)}log --turn ${bisected.turn} --patch has the rest.`;
  return {
    json: bisected,
    paged: true,
    text: (style) =>
      [
        style.bold(headline!),
        ...rest.map(harmless),
        patch && `\n${patchText(patch, caller, style)}`,
        more,
      ]
        .filter(Boolean)
        .join('\n'),
  };
}

/** The check runs in a group of its own, which Ctrl-C does not reach, and the worktree has to go. */
async function untilInterrupted<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const error = Object.assign(new ForkmuxError('interrupted', 'Interrupted.'), { exitCode: 130 });
  const abort = (): void => controller.abort(error);
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  for (const name of signals) process.on(name, abort);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of signals) process.off(name, abort);
  }
}
