import { defineCommand } from './lib/cli/command.ts';
import { DRY_RUN, FROM } from './lib/cli/options.ts';
import { merge, type Merged, type MergeRequest } from './lib/merge/merge.ts';
import { undoMerge, type Undone } from './lib/merge/undo.ts';
import { explainSnapshot } from './lib/resolve/near-miss.ts';
import { UsageError } from './lib/system/errors.ts';
import { mergedText, undoneText } from './lib/ui/merge.ts';

export default defineCommand<MergeRequest & { undo?: boolean; force?: boolean }, Merged | Undone>({
  summary: "Bring a fork's code and conclusions here",
  details:
    "The code is merged three-way into your files, uncommitted work included, after a snapshot. Nothing is staged or committed. This conversation's model gets a digest with its next prompt. From a plain shell, the fork goes into its parent.",
  group: 'Code',
  slash: 'merge',
  quotes: true,
  arguments: [
    {
      usage: '[name]',
      description: 'the fork to merge; without it, this one goes into its parent',
      complete: 'node',
    },
    {
      usage: '[paths...]',
      description: 'only these files and folders; the rest can follow',
      complete: 'file',
    },
  ],
  options: [
    FROM,
    {
      flags: '--turn <number>',
      description: "only what this turn of the fork's log changed",
      number: { min: 1 },
    },
    { flags: '--conflicts', description: 'write conflict markers rather than refuse' },
    { flags: '--undo', description: 'take the last merge back, and keep later edits' },
    {
      flags: '-f, --force',
      description: 'with --undo: save later edits in a snapshot, and drop them',
    },
    DRY_RUN,
  ],
  examples: [
    'forkmux merge try-go',
    'forkmux merge explore-2 src/cache.ts',
    'forkmux merge try-go --turn 4',
    'forkmux merge --undo',
  ],
  async run(input, { caller, say }) {
    if (input.undo ? input.conflicts : input.force) {
      throw new UsageError(
        '--force goes with --undo, and --conflicts with a merge. Leave one out.',
      );
    }
    if (input.undo && (input.paths?.length || input.turn))
      throw new UsageError('--undo takes the last merge back whole. Give it no path or turn.');
    if (input.undo) {
      const undone = await undoMerge(input, caller);
      return { json: undone, text: (style) => undoneText(undone, style, input.dryRun) };
    }
    const merged = await merge(input, caller).catch((error: unknown) =>
      explainSnapshot(error, input.name),
    );
    return { json: merged, text: (style) => mergedText(merged, style, say, input.dryRun) };
  },
});
