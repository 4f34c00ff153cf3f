import { defineCommand } from './lib/cli/command.ts';
import { FROM, timeoutOption } from './lib/cli/options.ts';
import { repliesOf } from './lib/cli/replies.ts';
import { wait, type Waited, type WaitRequest } from './lib/send/wait.ts';

export default defineCommand<WaitRequest, Waited[]>({
  summary: 'Wait for forks to finish, and print their last replies',
  details:
    'It exits with 1 if a fork instead waits for you, has died, or is still working when the time runs out.',
  group: 'Fork',
  quotes: true,
  arguments: [{ usage: '<names...>', description: 'the forks', complete: 'node' }],
  options: [FROM, timeoutOption('give up after this long')],
  examples: ['forkmux wait review', 'forkmux wait docs tests --timeout 600 --json'],
  async run(input, context) {
    const forks = await wait(input, context.caller);
    return { json: forks, ...repliesOf(forks, context) };
  },
});
