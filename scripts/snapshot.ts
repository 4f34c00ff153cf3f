import { defineCommand } from './lib/cli/command.ts';
import { FROM } from './lib/cli/options.ts';
import { snapshot, type SnapshotRequest } from './lib/history/snapshot.ts';
import { listOf } from './lib/system/text.ts';
import { snapshotView, type SnapshotView } from './lib/ui/snapshot.ts';

export default defineCommand<SnapshotRequest, SnapshotView>({
  summary: 'Save the conversation so far, and the working files',
  details:
    'Your index, stash, HEAD and branches are not touched. Outside git, the conversation alone is saved.',
  group: 'Code',
  slash: 'snapshot',
  arguments: [{ usage: '[name]', description: 'its name, if not snapshot-1, snapshot-2…' }],
  options: [FROM],
  examples: ['forkmux snapshot', 'forkmux snapshot before-refactor'],
  async run(input, { caller }) {
    const saved = snapshotView(await snapshot(input, caller));
    const { name, turn, files, left_out } = saved;
    const holds = files ? 'with the working files' : 'without files, as this is no git project';
    const leftOut = `Left out (too large, unreadable or a nested repository): ${listOf(left_out)}`;
    return {
      json: saved,
      text: (style) =>
        [
          `Saved ${style.bold(name)} at turn ${turn}, ${holds}.`,
          ...(left_out.length > 0 ? [style.yellow(leftOut)] : []),
        ].join('\n'),
    };
  },
});
