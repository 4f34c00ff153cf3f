import { arrived, type Arrived } from './lib/cli/arrival.ts';
import { defineCommand } from './lib/cli/command.ts';
import { FROM } from './lib/cli/options.ts';
import { callerAt } from './lib/live/caller.ts';
import { checkout, type CheckoutRequest } from './lib/navigate/checkout.ts';
import { harmless } from './lib/system/text.ts';

export default defineCommand<CheckoutRequest, Arrived & { digest?: string; resume?: string }>({
  summary: 'Switch to a fork, reopening it if it is closed',
  details:
    "Whatever you leave goes on running. Outside tmux it gives the model that fork's last 20 messages, and prints the command for a full resume.",
  group: 'Fork',
  slash: 'checkout',
  immediate: true,
  arguments: [{ usage: '<name>', description: "a fork's name, main, or any id", complete: 'node' }],
  options: [FROM],
  examples: ['forkmux checkout try-go', 'forkmux checkout main'],
  async run(input, context) {
    const { caller } = context;
    if (callerAt(caller, input.from).pane) return arrived(await checkout(input, caller), context);

    const { summarize: glimpse } = await import('./lib/navigate/summary.ts');
    const { node, digest, posted, resume } = await glimpse(input.name, caller);
    const given = posted
      ? `The model gets the last messages of ${node.name} with your next prompt.`
      : digest;
    return {
      json: { ...node, digest, resume },
      text: () => harmless(`${given}\n\nFor the whole conversation: ${resume}`),
    };
  },
});
