import { defineCommand } from './lib/cli/command.ts';
import { promptOf } from './lib/cli/fork.ts';
import { FROM, timeoutOption } from './lib/cli/options.ts';
import { repliesOf } from './lib/cli/replies.ts';
import { send, type SendRequest } from './lib/send/send.ts';
import type { Waited } from './lib/send/wait.ts';
import { harmless } from './lib/system/text.ts';
import type { NodeView } from './lib/tree/node.ts';

export default defineCommand<SendRequest, NodeView & Partial<Waited>>({
  summary: 'Give a fork its next prompt',
  details:
    'A busy fork gets it when its turn ends. One that shows a dialog is refused. A half-written prompt is left as it is: the mod sends past it, and without the mod it is refused too.',
  group: 'Fork',
  quotes: true,
  arguments: [
    { usage: '<name>', description: 'the fork', complete: 'node' },
    { usage: '<text>', description: 'the prompt; - reads standard input', text: true },
  ],
  options: [
    FROM,
    { flags: '--wait', description: 'wait for its reply, and print it' },
    timeoutOption('give up waiting after this long'),
  ],
  examples: ['forkmux send docs "now the changelog"', 'git diff | forkmux send review - --wait'],
  async run(input, context) {
    const text = (await promptOf(input.text, context)) ?? '';
    const fork = await send({ ...input, text }, context.caller);
    if ('reply' in fork) return { json: fork, ...repliesOf([fork], context) };
    return { json: fork, text: (style) => `Sent to ${style.bold(harmless(fork.name))}.` };
  },
});
