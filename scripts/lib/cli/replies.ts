import type { Waited } from '../send/wait.ts';
import { harmless, oneLine } from '../system/text.ts';
import { refOf } from '../tree/names.ts';
import type { Context, Result } from './command.ts';

/** The replies go to standard output, and why a fork has none to standard error. */
export function repliesOf(forks: Waited[], { note }: Context): Omit<Result, 'json'> {
  const finished = forks.filter((fork) => fork.finished);
  for (const fork of forks) if (!fork.reply) note(`forkmux: "${fork.name}" ${whyNot(fork)}`);
  return {
    text: (style) =>
      finished
        .map(({ name, reply }) =>
          [...(forks.length > 1 ? [style.bold(`${harmless(name)}:`)] : []), harmless(reply!)].join(
            '\n',
          ),
        )
        .join('\n\n'),
    exitCode: finished.length === forks.length ? 0 : 1,
  };
}

function whyNot(fork: Waited): string {
  const { state, detail = '', timed_out, finished } = fork;
  const name = refOf(fork);
  if (finished) return 'gave no reply to its last prompt, or has had none.';
  if (timed_out) return `timed out, and is still working. Wait again with forkmux wait ${name}.`;
  if (state === 'waiting') return `waits for you (${detail}). Answer it: forkmux checkout ${name}.`;
  const output = detail && ` Its last output: ${oneLine(detail.split('\n').at(-1)!, 200)}`;
  return `${state} before it replied. Reopen it with forkmux checkout ${name}.${output}`;
}
