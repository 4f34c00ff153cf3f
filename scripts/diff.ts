import { defineCommand } from './lib/cli/command.ts';
import { FROM } from './lib/cli/options.ts';
import type { Changes } from './lib/git/changes.ts';
import { diff, type Difference, type DiffRequest, type DiffSide } from './lib/merge/diff.ts';
import { explainSnapshot } from './lib/resolve/near-miss.ts';
import { harmless, oneLine, plural } from './lib/system/text.ts';
import { fileLines, patchText, totalsOf } from './lib/ui/code-changes.ts';
import type { Style } from './lib/ui/style.ts';

export default defineCommand<DiffRequest & { stat?: boolean }, Difference>({
  summary: 'Show how two forks differ, in conversation and code',
  details:
    'With one name, it shows what that fork and this conversation have each done since they parted; from a plain shell or the fork itself, its parent is the other side. With two forks, it also shows the way from one to the other. Uncommitted and untracked files count.',
  group: 'Code',
  quotes: true,
  immediate: true,
  classic: 'diff',
  arguments: [
    { usage: '[name]', description: 'a fork; without it, this one', complete: 'node' },
    { usage: '[other]', description: 'the fork to compare it with', complete: 'node' },
  ],
  options: [
    FROM,
    {
      flags: '--at <point>',
      description: 'compare the files at a turn or snapshot with those now',
      complete: 'snapshot',
    },
    { flags: '--stat', description: 'list every file that differs, not only the first 15' },
    { flags: '-p, --patch', description: 'show the lines that differ' },
  ],
  examples: [
    'forkmux diff try-go',
    'forkmux diff explore-1 explore-2 --patch',
    'forkmux diff --at -1',
  ],
  async run(input, { caller }) {
    const difference = await diff(input, caller).catch((error: unknown) =>
      explainSnapshot(error, input.name),
    );
    const { shared, a, b, patch } = difference;
    return {
      json: difference,
      paged: true,
      text: (style) =>
        [
          shared
            ? `${style.bold(`Shared up to turn ${shared.turn}:`)} ${oneLine(shared.prompt)}`
            : style.bold('No shared turns.'),
          ...(input.at === undefined ? [turnsText(a, style)] : []),
          turnsText(b, style),
          codeText(
            input.at === undefined ? difference : { ...difference, b: { ...b, name: 'now' } },
            style,
            input.stat,
          ),
          ...(patch ? [patchText(patch, caller, style)] : []),
        ].join('\n\n'),
    };
  },
});

function turnsText({ name, turns, skipped_lines }: DiffSide, style: Style): string {
  const skipped = skipped_lines > 0 ? ` (skipped ${plural(skipped_lines, 'bad line')})` : '';
  return [
    `${style.bold(harmless(name))}: ${plural(turns.length, 'turn')} since${skipped}`,
    ...turns.flatMap(({ turn, prompt, reply }) => [
      `${style.cyan(String(turn).padStart(4))}  ${oneLine(prompt, 200)}`,
      ...(reply ? [style.dim(`      ${oneLine(reply, 300)}`)] : []),
    ]),
  ].join('\n');
}

function codeText(
  { a, b, changes, same_folder, direct }: Difference,
  style: Style,
  all = false,
): string {
  if (!changes) {
    const why = same_folder
      ? 'the two share one folder'
      : 'their folders are not of one git repository';
    return `${style.bold('Code:')} nothing to compare, as ${why}.`;
  }
  const list = (title: string, some: Changes, none: string, most?: number): string[] => [
    `${style.bold(harmless(title))} ${some.files > 0 ? totalsOf(some, style) : none}`,
    ...(most === 0 ? [] : fileLines(some, style, all ? Infinity : undefined)),
  ];
  return [
    ...[a, b].flatMap((side) =>
      side.changes
        ? list(`Changed in ${side.name}:`, side.changes, 'nothing', direct ? 0 : undefined)
        : [],
    ),
    ...(direct === false ? [] : list(`Code from ${a.name} to ${b.name}:`, changes, 'the same')),
  ].join('\n');
}
