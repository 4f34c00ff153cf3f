import { defineCommand } from './lib/cli/command.ts';
import { FROM } from './lib/cli/options.ts';
import { queue, type QueueNode, type QueueRequest } from './lib/navigate/queue.ts';
import { drawTree } from './lib/ui/tree.ts';
import { overlapLines } from './lib/ui/work.ts';

export default defineCommand<QueueRequest & { watch?: boolean }, QueueNode[]>({
  summary: 'Show the forks, or with --all every conversation',
  details:
    'Outside a conversation it shows every tree. Beside each fork stand its task and, for a worktree, the lines changed, its check, whether it is merged and how far it is behind, as of its last turn.',
  group: 'Fork',
  aliases: ['tree'],
  immediate: true,
  quotes: true,
  options: [
    FROM,
    { flags: '-a, --all', description: 'every conversation, and closed forks too' },
    { flags: '-w, --watch', description: 'keep it up to date; in Claude Code, in a side pane' },
  ],
  examples: ['forkmux queue', 'forkmux queue --all --json'],
  async run(input, { caller, note, say }) {
    const live = input.watch && (caller.viaMod || !caller.inHook);
    if (input.watch && !live) note('Here --watch needs the mod. It works in any shell.');
    const nodes = await queue(live ? { ...input, live } : input, caller);
    return {
      json: nodes,
      text: (style) =>
        [drawTree(nodes, style), ...overlapLines(nodes, style)].join('\n') ||
        say('Nothing is open. Start a conversation with forkmux new NAME.'),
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
