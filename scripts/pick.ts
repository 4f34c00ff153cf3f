import { defineCommand } from './lib/cli/command.ts';
import { COMMIT_OPTIONS, DRY_RUN, FROM } from './lib/cli/options.ts';
import { pick, type Picked, type PickRequest } from './lib/explore/pick.ts';
import { KEPT_DAYS } from './lib/git/worktree/removal.ts';
import { harmless } from './lib/system/text.ts';

import { landedText, mergedText } from './lib/ui/merge.ts';

export default defineCommand<PickRequest, Picked>({
  summary: 'Take one fork of an exploration, and clear them all away',
  details: `It merges that fork, closes them all and frees their worktrees. The parent's model learns what each tried. The others can still be merged or reopened for ${KEPT_DAYS} days.`,
  group: 'Code',
  quotes: true,
  arguments: [{ usage: '[name]', description: 'the fork; without it, this one', complete: 'node' }],
  options: [
    FROM,
    { flags: '--land', description: 'commit its work, as land does' },
    ...COMMIT_OPTIONS,
    { flags: '--conflicts', description: 'write conflict markers rather than refuse' },
    { flags: '-f, --force', description: 'close their own open forks too' },
    DRY_RUN,
  ],
  examples: ['forkmux pick explore-2', 'forkmux pick explore-2 --land -m "Add a cache"'],
  async run(input, { caller, say }) {
    const { finish, ...picked } = await pick(input, caller);
    const { name, merged, closed, worktrees } = picked;
    const { dryRun } = input;
    const names = closed.map((node) => node.name).join(', ');
    return {
      json: picked,
      text: (style) =>
        [
          !merged
            ? `${harmless(name)} had nothing new.`
            : 'commits' in merged
              ? landedText(merged, style, say, dryRun)
              : mergedText(merged, style, say, dryRun),
          ...(names ? [`${dryRun ? 'Would close' : 'Closed'} ${harmless(names)}.`] : []),
          ...worktrees
            .filter(({ removed }) => !removed)
            .map((kept) =>
              style.yellow(
                harmless(
                  `The worktree of ${kept.name} stays, as it is ${kept.state.replace('-', ' ')}. ${kept.detail ?? ''}`.trim(),
                ),
              ),
            ),
          ...worktrees
            .filter(({ branch_kept }) => branch_kept)
            .map((kept) =>
              harmless(`Branch ${kept.branch} stays, as it has commits of ${kept.name}.`),
            ),
          style.dim(
            say(`For ${KEPT_DAYS} days, forkmux merge NAME still brings the work of any of them.`),
          ),
        ].join('\n'),
      after: () => finish(say(harmless([`Picked ${name}.`, ...(merged?.notes ?? [])].join(' ')))),
    };
  },
});
