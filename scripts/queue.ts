import { defineCommand } from './lib/cli/command.ts';
import { FROM } from './lib/cli/options.ts';
import { queue, type QueueNode, type QueueRequest } from './lib/navigate/queue.ts';
import { drawTree } from './lib/ui/tree.ts';

export default defineCommand<QueueRequest & { watch?: boolean }, QueueNode[]>({
  summary: 'Show the tree of forks',
  details: 'Outside a conversation it shows every tree.',
  group: 'Fork',
  slash: 'fork-queue',
  immediate: true,
  options: [
    FROM,
    { flags: '-a, --all', description: 'every tree, and closed forks too' },
    { flags: '-w, --watch', description: 'keep it up to date; in Claude Code, in a side pane' },
  ],
  examples: ['forkmux queue', 'forkmux queue --all --json'],
  async run(input, { caller, note }) {
    const live = input.watch && (caller.viaMod || !caller.inHook);
    if (input.watch && !live)
      note('The side pane needs the mod. In a shell, forkmux queue --watch keeps the tree live.');
    const nodes = await queue(live ? { ...input, live } : input, caller);
    return {
      json: nodes,
      text: (style) => drawTree(nodes, style) || 'No forks yet. Make one with /fork-that NAME.',
      live,
      choices: (style) =>
        live
          ? drawTree(nodes, style, 'short')
              .split('\n')
              .slice(0, nodes.length)
              .map((label, at) => ({ label, actions: { go: `checkout ${nodes[at]!.id}` } }))
          : [],
    };
  },
});
