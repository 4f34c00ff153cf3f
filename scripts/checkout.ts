import { arrived, type Arrived } from './lib/cli/arrival.ts';
import { defineCommand } from './lib/cli/command.ts';
import { FROM } from './lib/cli/options.ts';
import { callerAt, paneOfCaller } from './lib/live/caller.ts';
import { readLiveTree } from './lib/live/live-tree.ts';
import { checkout, checkoutPrevious, type CheckoutRequest } from './lib/navigate/checkout.ts';
import { harmless } from './lib/system/text.ts';

export default defineCommand<
  Partial<CheckoutRequest>,
  Arrived & { digest?: string; resume?: string }
>({
  summary: 'Go to a conversation, reopening it if it is closed',
  details:
    "Whatever you leave goes on running. Outside tmux it gives the model that fork's last 20 messages, and prints the command for a full resume.",
  group: 'Fork',
  slash: 'checkout',
  immediate: true,
  quotes: true,
  arguments: [
    {
      usage: '[name]',
      description: 'a name, main, any id, or - for where you were; without it, a choice',
      complete: 'node',
    },
  ],
  options: [FROM],
  examples: ['forkmux checkout try-go', 'forkmux checkout main', 'forkmux checkout -'],
  async run(input, context) {
    const { caller } = context;
    const { name, from } = input;
    if (name === undefined && context.interactive) {
      const { runPopup } = await import('./lib/popup/open.ts');
      return { ...(await runPopup(from, context)), json: { pane_id: null } };
    }
    if (name === undefined) return (await import('./lib/cli/choose.ts')).offerChoice(from, context);
    if (name === '-') return arrived(await checkoutPrevious(from, caller), context);
    const explain = async (error: unknown): Promise<never> =>
      (await import('./lib/resolve/near-miss.ts')).explainSnapshot(error, name);
    const at = callerAt(caller, from);
    if (at.pane || (at.conversation && paneOfCaller(await readLiveTree(), at)))
      return arrived(await checkout({ name, from }, caller).catch(explain), context);

    const { summarize } = await import('./lib/navigate/summary.ts');
    const { node, digest, posted, resume } = await summarize(name, caller).catch(explain);
    const given = posted
      ? `The model gets the last messages of ${node.name} with your next prompt.`
      : digest;
    return {
      json: { ...node, digest, resume },
      text: () => harmless(`${given}\n\nFor the whole conversation: ${resume}`),
    };
  },
});
