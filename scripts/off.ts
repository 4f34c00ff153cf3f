import { defineCommand } from './lib/cli/command.ts';
import { FROM } from './lib/cli/options.ts';
import { worktreeNotes } from './lib/fork/workspace.ts';
import { packSeeds } from './lib/history/seeds.ts';
import type { Merged } from './lib/merge/merge.ts';
import { close, type CloseRequest } from './lib/navigate/close.ts';
import { UsageError } from './lib/system/errors.ts';
import { harmless } from './lib/system/text.ts';
import { readTree } from './lib/tree/file.ts';
import { refOf } from './lib/tree/names.ts';
import type { NodeView } from './lib/tree/node.ts';

export default defineCommand<
  CloseRequest & { merge?: boolean; all?: boolean },
  NodeView & { closed_ids: string[]; merged?: Merged }
>({
  summary: 'Close a fork and return to its parent',
  details:
    'Its conversation and its worktree are kept, and checkout reopens it. It also closes a conversation that new started.',
  group: 'Fork',
  arguments: [
    {
      usage: '[name]',
      description: 'the fork or exploration to close, if not this fork',
      complete: 'node',
    },
    { usage: '[others...]', description: 'more forks to close', complete: 'node' },
  ],
  options: [
    FROM,
    { flags: '-f, --force', description: 'close its open forks too' },
    { flags: '-a, --all', description: "close every fork of this conversation's tree" },
    { flags: '--merge', description: 'first merge it into its parent; a conflict leaves it open' },
  ],
  examples: [
    'forkmux off',
    'forkmux off explore-1 explore-3',
    'forkmux off explore',
    'forkmux off --all',
    'forkmux off try-go --force',
    'forkmux off try-go --merge',
  ],
  async run(given, { caller, say }) {
    const isGroup = (word: string): boolean =>
      [...readTree().tree.values()].some(({ name, first_name = name }) =>
        first_name.startsWith(`${word.normalize()}-`),
      );
    const names = given.name === undefined ? [] : [given.name, ...(given.others ?? [])];
    const input = {
      ...given,
      ...((given.all || names.some(isGroup)) &&
        (await (await import('./lib/explore/groups.ts')).withGroups(given, caller))),
    };
    if (input.merge && input.others?.length) {
      throw new UsageError('--merge takes one fork. Merge and close it, then close the others.');
    }
    const merging = input.merge ? await import('./lib/ui/merge.ts') : undefined;
    const merged =
      merging && (await (await import('./lib/merge/merge.ts')).mergeBeforeClose(input, caller));
    const { closed, parent, finish } = await close(input, caller);
    // The fork is closed whether or not its seed can be made smaller.
    await packSeeds().catch(() => {});
    const kept = await worktreeNotes(closed);
    const list = closed.map(({ name }) => name).join(', ');

    const stopped =
      parent?.state === 'stopped'
        ? `\nIts parent is not open: forkmux checkout ${refOf(parent)} reopens it.`
        : '';
    const news = [
      ...(merged ? [`Merged ${merged.name} into ${merged.into.name}.`, ...merged.notes] : []),
      ...kept,
    ];
    return {
      json: { ...closed[0]!, closed_ids: closed.map(({ id }) => id), merged },
      text: (style) =>
        [
          ...(merged ? [merging.mergedText(merged, style, say)] : []),
          ...[`Closed ${list}.${stopped}`, ...kept].map(harmless),
        ].join('\n'),
      after: () => finish(say(harmless(news.join(' ')))),
    };
  },
});
