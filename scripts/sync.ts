import { defineCommand } from './lib/cli/command.ts';
import { DRY_RUN, FROM } from './lib/cli/options.ts';
import { sync, type Synced, type SyncRequest } from './lib/merge/sync.ts';
import { harmless, listOf, plural } from './lib/system/text.ts';
import { fileLines, totalsOf } from './lib/ui/code-changes.ts';

export default defineCommand<SyncRequest, Synced>({
  summary: 'Bring a fork up to date with its parent',
  details:
    "Its commits and uncommitted work are rebased onto the parent as it is now, uncommitted work included. Its model gets the parent's conclusions with its next prompt. A conflict changes nothing.",
  group: 'Code',
  arguments: [{ usage: '[name]', description: 'the fork; without it, this one', complete: 'node' }],
  options: [
    FROM,
    { flags: '--conflicts', description: 'write conflict markers rather than refuse' },
    DRY_RUN,
  ],
  examples: ['forkmux sync try-go', 'forkmux sync --conflicts'],
  async run(input, { caller }) {
    const synced = await sync(input, caller);
    const { name, changes, conflicts, commits, turns, up_to_date, snapshot, notes } = synced;
    return {
      json: synced,
      text(style) {
        const brought = [plural(turns, 'turn'), ...(changes ? [totalsOf(changes, style)] : [])];
        const own = commits > 0 ? `, under ${plural(commits, 'commit')} of its own` : '';
        return [
          up_to_date
            ? `${style.bold(harmless(name))} is up to date with its parent.`
            : `${input.dryRun ? 'Would sync' : 'Synced'} ${style.bold(harmless(name))} with its parent: ${brought.join(', ')}${own}.`,
          ...(changes ? fileLines(changes, style) : []),
          ...(conflicts.length > 0
            ? [style.red(`Resolve the conflicts in: ${listOf(conflicts)}`)]
            : []),
          ...notes.map((note) => style.yellow(harmless(note))),
          ...(snapshot ? [`Its files as they just were are in snapshot ${snapshot}.`] : []),
        ].join('\n');
      },
    };
  },
});
