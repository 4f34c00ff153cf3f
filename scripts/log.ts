import { defineCommand } from './lib/cli/command.ts';
import { FROM } from './lib/cli/options.ts';
import { log, type LoggedTurn, type LogRequest } from './lib/history/log.ts';
import { listOf, oneLine, plural } from './lib/system/text.ts';
import { fileLines, patchText, totalsOf } from './lib/ui/code-changes.ts';
import type { Style } from './lib/ui/style.ts';
import { age } from './lib/ui/units.ts';

/** A slash command has no pager. */
const MOST_IN_HOOK = 20;

export default defineCommand<LogRequest, LoggedTurn[]>({
  summary: 'List the turns, with the files that each changed',
  details:
    'Changes that shell commands made count too. rewind, diff --at and --at on any fork take these numbers.',
  group: 'Code',
  quotes: true,
  immediate: true,
  arguments: [
    { usage: '[name]', description: 'a fork; without it, this conversation', complete: 'node' },
  ],
  options: [
    FROM,
    {
      flags: '--turn <number>',
      description: 'only this turn, with every file',
      number: { min: 1 },
    },
    { flags: '-p, --patch', description: 'show the lines that changed' },
  ],
  examples: ['forkmux log', 'forkmux log try-go --turn 4 --patch'],
  async run(input, { caller, note }) {
    const { turns, uncovered } = await log(input, caller);
    if (uncovered) note(uncovered);
    const shown = caller.inHook ? turns.slice(-MOST_IN_HOOK) : turns;
    const leftOut = turns.findLast(({ changes }) => changes)?.left_out ?? [];
    return {
      json: turns,
      paged: true,
      text: (style) =>
        [
          ...(shown.length < turns.length
            ? [
                `${plural(turns.length - shown.length, 'earlier turn')}: forkmux log in a shell has them.`,
              ]
            : []),
          ...shown.flatMap((turn) => [
            ...turnLines(turn, style, Boolean(uncovered), input.turn ? Infinity : 5),
            ...(turn.patch ? [patchText(turn.patch, caller, style)] : []),
          ]),
          ...(leftOut.length > 0
            ? [
                style.yellow(
                  `Not recorded (too large, unreadable or a nested repository): ${listOf(leftOut)}`,
                ),
              ]
            : []),
        ].join('\n') || 'Nothing has been said yet.',
    };
  },
});

function turnLines(
  { turn, prompt, at, changes, overtaken, corrected }: LoggedTurn,
  style: Style,
  isUncovered: boolean,
  most: number,
): string[] {
  const facts = [
    age(at) && style.dim(`${age(at)} ago`),
    changes
      ? changes.files > 0 && totalsOf(changes, style)
      : !isUncovered && style.dim('no checkpoint'),
    corrected && style.yellow('corrected'),
    overtaken && style.yellow('overtaken by later edits'),
  ].filter(Boolean);
  const files = changes ? fileLines(changes, style, most).flatMap((text) => text.split('\n')) : [];
  return [
    `${style.cyan(String(turn).padStart(3))}  ${style.bold(oneLine(prompt, 70))}  ${facts.join('  ')}`,
    ...files.map((line) => `   ${line}`),
  ];
}
