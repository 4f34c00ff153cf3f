import { defineCommand } from './lib/cli/command.ts';
import { type ForkInput, type ForkView, runFork } from './lib/cli/fork.ts';
import { forkOptionsWithout, NAME, PROMPT } from './lib/cli/options.ts';

export default defineCommand<ForkInput & { snapshot: string }, ForkView>({
  summary: 'Fork from a snapshot',
  details:
    'The fork takes this pane, as with branch, unless --mode is given. With --worktree it gets the files of the snapshot too.',
  group: 'Code',
  slash: 'branch-from-snapshot',
  arguments: [
    { usage: '<snapshot>', description: "the snapshot's name or id", complete: 'snapshot' },
    NAME,
    PROMPT,
  ],
  options: forkOptionsWithout('--at'),
  examples: ['forkmux branch-from-snapshot before-refactor retry --worktree'],
  run: ({ snapshot, ...input }, context) =>
    runFork({ ...input, at: snapshot, inPlace: input.mode === undefined, go: true }, context),
});
