import { arrival } from './lib/cli/arrival.ts';
import { defineCommand } from './lib/cli/command.ts';
import { restore } from './lib/navigate/restore.ts';
import { shortPath } from './lib/system/paths.ts';
import { harmless } from './lib/system/text.ts';
import type { NodeView } from './lib/tree/node.ts';

export default defineCommand<{ dryRun?: boolean }, (NodeView & { error?: string })[]>({
  summary: 'Reopen the conversations that were open when tmux died',
  details: 'Each gets its mode, folder and conversation back, and the environment of this shell.',
  group: 'Fork',
  options: [{ flags: '--dry-run', description: 'list them and change nothing' }],
  nearMiss: (word) =>
    `restore takes no name. To bring back a snapshot, use forkmux rewind ${word}. To reopen one fork, use forkmux checkout ${word}.`,
  examples: ['forkmux restore', 'forkmux restore --dry-run'],
  async run(input, context) {
    const restored = await restore(input);
    const verb = input.dryRun ? 'Would reopen' : 'Reopened';
    const lines = restored.map(
      ({ node, error }) => error ?? `${verb} ${node.name} in ${shortPath(node.cwd)}.`,
    );
    const pane = restored.find(({ pane }) => pane)?.pane;
    const hint = pane && arrival({ pane, shown: false }, false, context).hint;
    return {
      json: restored.map(({ node, error }) => ({ ...node, error })),
      text: () => harmless([...lines, ...(hint ? [hint] : [])].join('\n')) || 'Nothing to restore.',
      exitCode: restored.some(({ error }) => error) ? 1 : 0,
    };
  },
});
