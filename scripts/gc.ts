import { defineCommand } from './lib/cli/command.ts';
import { KEPT_DAYS } from './lib/git/worktree/removal.ts';
import { gc, type Swept } from './lib/history/gc.ts';
import type { Leftover } from './lib/history/leftovers.ts';
import { shortPath } from './lib/system/paths.ts';
import { harmless, listOf } from './lib/system/text.ts';
import type { Style } from './lib/ui/style.ts';
import { size } from './lib/ui/units.ts';

export default defineCommand<
  { names: string[]; dryRun?: boolean; force?: boolean },
  (Swept | Leftover)[]
>({
  summary: 'Remove the worktrees whose work is merged',
  details: `A worktree that is in use always stays. One with unmerged work, or with new files that git ignores, stays unless you confirm it. A removed one can still be merged or reopened for ${KEPT_DAYS} days. It also removes the stale copies of conversations that forks and attachments started from, and old checkpoints.`,
  group: 'Code',
  arguments: [
    { usage: '[names...]', description: 'only the worktrees of these forks', complete: 'node' },
  ],
  options: [
    { flags: '--dry-run', description: 'list what would be removed, and remove nothing' },
    { flags: '-f, --force', description: 'remove those with unmerged work too, without asking' },
  ],
  examples: ['forkmux gc --dry-run', 'forkmux gc', 'forkmux gc explore-1 explore-3 --force'],
  async run({ names, dryRun = false, force }, { caller, interactive }) {
    const confirm = force ? () => true : interactive && !dryRun ? ask : undefined;
    const swept = await gc({ names, dryRun, confirm }, caller);
    return {
      json: swept,
      text: (style) =>
        swept
          .map((each) =>
            each.kind === 'worktree'
              ? describe(each, dryRun, style)
              : describeLeftover(each, dryRun, style),
          )
          .join('\n') || 'There is nothing to remove.',
    };
  },
});

async function ask({ name, path, unmerged }: Swept): Promise<boolean> {
  const { confirm, isCancel } = await import('@clack/prompts');
  const message = harmless(
    `${name} (${shortPath(path)}) has unmerged work in ${listOf(unmerged)}. Remove it?`,
  );
  const answer = await confirm({ message, initialValue: false, output: process.stderr });
  if (isCancel(answer)) process.exit(130);
  return answer === true;
}

function describeLeftover(
  { kind, path, bytes, created_at }: Leftover,
  dryRun: boolean,
  style: Style,
): string {
  const verb = style.green(dryRun ? 'Would remove' : 'Removed');
  if (created_at)
    return `${verb} what a rewind replaced on ${created_at.slice(0, 10)}, in ${harmless(shortPath(path))}`;
  return `${verb} a stale ${kind} (${size(bytes)}): ${harmless(shortPath(path))}`;
}

function describe(swept: Swept, dryRun: boolean, style: Style): string {
  const { name, state, removed, unmerged, ignored, ignored_kept_in, ignored_deleted } = swept;
  const verb = removed
    ? style.green(dryRun ? 'Would remove' : 'Removed')
    : style.yellow(dryRun ? 'Would keep' : 'Kept');
  const details = [
    unmerged.length > 0 && `Unmerged: ${listOf(unmerged)}`,
    !removed && ignored.length > 0 && `No merge brings what git ignores: ${listOf(ignored)}`,
    state === 'unmerged' &&
      !removed &&
      `${unmerged.length > ignored.length ? `forkmux merge ${name} brings it in` : 'Copy what you need'}; forkmux gc ${name} --force gives it up.`,
    swept.branch_kept && `Branch ${swept.branch} stays, as it has commits of its own.`,
    ignored_kept_in &&
      `What git does not hold of it stays in ${shortPath(ignored_kept_in)} for ${KEPT_DAYS} days.`,
    removed &&
      ignored_deleted.length > 0 &&
      `Ignored and too large to keep: ${listOf(ignored_deleted)}`,
    swept.detail,
  ].filter((line) => typeof line === 'string');
  const title = harmless(`${name} (${state.replace('-', ' ')}): ${shortPath(swept.path)}`);
  return [`${verb} ${title}`, ...details.map((line) => `  ${harmless(line)}`)].join('\n');
}
