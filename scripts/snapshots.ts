import { defineCommand } from './lib/cli/command.ts';
import { FROM } from './lib/cli/options.ts';
import { deleteSnapshot, readSnapshots } from './lib/git/snapshots.ts';
import { loadLiveTree } from './lib/live/live-tree.ts';
import { holderOf } from './lib/live/reconcile.ts';
import { findOwnSnapshot, snapshotsFor } from './lib/resolve/snapshot.ts';
import { oneLine } from './lib/system/text.ts';
import { snapshotView, type SnapshotView } from './lib/ui/snapshot.ts';
import { table } from './lib/ui/table.ts';
import { age } from './lib/ui/units.ts';

export default defineCommand<
  { from?: string; all?: boolean; delete?: string },
  SnapshotView | SnapshotView[]
>({
  summary: 'List the snapshots, or delete one',
  details: "It lists those of this conversation's tree, oldest first; from a plain shell, all.",
  group: 'Code',
  slash: 'snapshots',
  immediate: true,
  quotes: true,
  options: [
    FROM,
    { flags: '-a, --all', description: 'list those of every conversation' },
    { flags: '--delete <snapshot>', description: 'delete this one', complete: 'snapshot' },
  ],
  examples: ['forkmux snapshots', 'forkmux snapshots --delete before-refactor'],
  async run({ from, all, delete: doomed }, { caller, say }) {
    const liveTree = await loadLiveTree();
    if (doomed !== undefined) {
      const snapshot = await findOwnSnapshot(liveTree, doomed, from, caller);
      await deleteSnapshot(snapshot);
      return { json: snapshotView(snapshot), text: () => `Deleted ${snapshot.name}.` };
    }
    const views = (all ? readSnapshots() : await snapshotsFor(liveTree, from, caller)).map(
      snapshotView,
    );
    const ownerOf = (id: string): string => holderOf(liveTree.tree, id)?.name ?? id.slice(0, 8);
    return {
      json: views,
      paged: true,
      text(style) {
        if (views.length === 0) return say('There are no snapshots. forkmux snapshot saves one.');
        return table([
          ['NAME', 'OF', 'TURN', 'AGE', 'FILES', 'AFTER'].map(style.dim),
          ...views.map(
            ({ name, automatic, conversation, turn, created_at, files, overtaken, prompt }) => [
              automatic ? name : style.bold(name),
              oneLine(ownerOf(conversation)),
              String(turn),
              age(created_at),
              overtaken ? 'overtaken' : files ? 'yes' : 'no',
              oneLine(prompt ?? '', 50),
            ],
          ),
        ]);
      },
    };
  },
});
