import { defineCommand } from './lib/cli/command.ts';
import { FROM } from './lib/cli/options.ts';
import { rename, type RenameRequest } from './lib/navigate/rename.ts';
import { harmless } from './lib/system/text.ts';
import type { NodeView } from './lib/tree/node.ts';

export default defineCommand<RenameRequest, NodeView & { was: string }>({
  summary: 'Give a conversation a new name',
  details:
    "The client's own /rename does the same. A root also answers to main, and a worktree keeps its folder and branch.",
  group: 'Fork',
  immediate: true,
  arguments: [
    { usage: '<name>', description: 'the new name; with two, the one to rename', complete: 'node' },
    { usage: '[newName]', description: 'its new name' },
  ],
  options: [FROM],
  examples: ['forkmux rename billing', 'forkmux rename fork-1 try-go'],
  async run(input, { caller }) {
    const node = await rename(input, caller);
    return { json: node, text: () => harmless(`Renamed ${node.was} to ${node.name}.`) };
  },
});
