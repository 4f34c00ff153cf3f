import type { Conversation } from '../conversation/model.ts';
import type { Difference } from '../merge/diff.ts';
import { oneLine, plural } from '../system/text.ts';
import { fileLines, paintPatch, totalsOf } from '../ui/code-changes.ts';
import type { Style } from '../ui/style.ts';
import { type Page, printable } from './cells.ts';

const MOST_PATCH_LINES = 2000;
/** They repeat the `diff` line above them, in a place where lines are scarce. */
const FILE_HEADS = /^(\x1b\[1m)?index .*\n.*--- .*\n.*\+\+\+ .*\n/gm;

/** What a fork has that its parent has not. Code is cut at the edge, since wrapped code misleads. */
export function differencePage(
  { a, b, changes, same_folder, patch }: Difference,
  style: Style,
): Page {
  const why = same_folder ? 'Both share one folder.' : 'They are not in one git repository.';
  const summary = [
    style.bold(`${plural(b.turns.length, 'turn')} of its own`),
    ...b.turns.map(
      ({ turn, prompt }) => `${style.cyan(String(turn).padStart(3))}  ${oneLine(prompt, 200)}`,
    ),
    '',
    ...(changes?.files
      ? [totalsOf(changes, style), ...fileLines(changes, style)]
      : [style.dim(changes ? 'It has no unmerged code.' : why)]),
  ];
  return {
    lines: [...summary, ...patchLines(patch, `diff ${b.name}`, style)].join('\n').split('\n'),
    top: 0,
    caption: `from ${oneLine(a.name)}`,
  };
}

/** What one turn changed. Nothing for a turn that has no checkpoint, or changed no file. */
export async function turnChangeLines(
  conversation: Pick<Conversation, 'id' | 'turns'>,
  turn: number,
  style: Style,
): Promise<string[]> {
  const [{ timelineOf }, { loggedTurns }] = await Promise.all([
    import('../git/timeline.ts'),
    import('../history/log.ts'),
  ]);
  const [logged] = await loggedTurns(timelineOf(conversation).slice(turn - 1, turn), true);
  if (!logged?.changes?.files) return [];
  const mark = logged.overtaken ? style.yellow(', overtaken by later edits') : '';
  const patch = patchLines(logged.patch, `log --turn ${turn}`, style);
  return ['', totalsOf(logged.changes, style) + mark, ...fileLines(logged.changes, style), ...patch]
    .join('\n')
    .split('\n');
}

function patchLines(patch: string | undefined, command: string, style: Style): string[] {
  if (!patch) return [];
  const lines = patch.split('\n', MOST_PATCH_LINES + 1);
  if (lines.length > MOST_PATCH_LINES)
    lines[MOST_PATCH_LINES] = `… forkmux ${command} --patch has the rest.`;
  return ['', paintPatch(printable(lines.join('\n')), style).replace(FILE_HEADS, '')];
}
