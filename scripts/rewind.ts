import { defineCommand } from './lib/cli/command.ts';
import { DRY_RUN, FROM } from './lib/cli/options.ts';
import { rewind, type RewindRequest, type Rewound, undoRewind } from './lib/history/rewind.ts';
import { UsageError } from './lib/system/errors.ts';
import { harmless } from './lib/system/text.ts';

import { fileLines, totalsOf } from './lib/ui/code-changes.ts';

export default defineCommand<Partial<RewindRequest> & { undo?: boolean }, Rewound>({
  summary: 'Put the files back as they were at a turn or snapshot',
  details:
    'Edits are undone, new files removed and deleted ones returned, in place. The conversation goes on, and its model is told. Commits, the index and files that git ignored then are not touched.',
  group: 'Code',
  arguments: [
    {
      usage: '[point]',
      description:
        "a turn's end, 3~ for just before turn 3, 0 for the start, -1 for before the last turn, or a snapshot",
      complete: 'snapshot',
    },
    { usage: '[paths...]', description: 'only these files and folders', complete: 'file' },
  ],
  options: [
    FROM,
    { flags: '--undo', description: 'take the last rewind back, and keep later edits' },
    {
      flags: '-f, --force',
      description:
        'also files that another open conversation edited or a sync brought; with --undo, save later edits in a snapshot and drop them',
    },
    DRY_RUN,
  ],
  examples: ['forkmux rewind -1', 'forkmux rewind 3 src/app.js', 'forkmux rewind --undo'],
  async run({ point, undo, ...input }, { caller }) {
    if (undo ? point !== undefined : point === undefined) {
      throw new UsageError(
        undo
          ? '--undo takes the last rewind back whole. Give it no point or path.'
          : 'Say where to: -1 for before the last turn, a number from forkmux log, or a snapshot.',
      );
    }
    const { label, ...rewound } = undo
      ? { ...(await undoRewind(input, caller)), label: '' }
      : await rewind({ ...input, point: point! }, caller);
    const { changes, notes, snapshot } = rewound;
    const done = undo
      ? `${input.dryRun ? 'Would undo' : 'Undid'} the rewind`
      : `${input.dryRun ? 'Would put' : 'Put'} the files back to ${label}`;
    const canUndo = !undo && !input.dryRun && changes.files > 0;
    return {
      json: rewound,
      text: (style) =>
        [
          changes.files > 0 || undo
            ? `${done}: ${totalsOf(changes, style)}.`
            : `No file was put back: ${notes.length > 0 ? 'the others' : 'all'} are as at ${label}.`,
          ...fileLines(changes, style),
          ...notes.map((note) => style.yellow(harmless(note))),
          ...(snapshot ? [`Your files as they just were are in snapshot ${snapshot}.`] : []),
          ...(canUndo
            ? [
                style.dim(
                  'The model is told with its next prompt. forkmux rewind --undo takes this back.',
                ),
              ]
            : []),
        ].join('\n'),
    };
  },
});
