import { defineCommand } from './lib/cli/command.ts';
import { FROM } from './lib/cli/options.ts';
import { queue, type QueueNode, type QueueRequest } from './lib/navigate/queue.ts';
import { drawTree } from './lib/ui/tree.ts';

export default defineCommand<QueueRequest, QueueNode[]>({
  summary: 'Show the tree of forks',
  details: 'Outside a conversation it shows every tree.',
  group: 'Fork',
  slash: 'fork-queue',
  options: [FROM, { flags: '-a, --all', description: 'every tree, and closed forks too' }],
  examples: ['forkmux queue', 'forkmux queue --all --json'],
  async run(input, { caller }) {
    const nodes = await queue(input, caller);
    return {
      json: nodes,
      text: (style) => drawTree(nodes, style) || 'No forks yet. Make one with /fork-that NAME.',
    };
  },
});
