import type { Landed } from '../merge/land.ts';
import type { Merged } from '../merge/merge.ts';
import type { Undone } from '../merge/undo.ts';
import { harmless, listOf, oneLine, plural } from '../system/text.ts';
import { fileLines, totalsOf } from './code-changes.ts';
import type { Style } from './style.ts';

type Say = (hint: string) => string;

export function mergedText(merged: Merged, style: Style, say: Say, dryRun = false): string {
  const { changes, conflicts, turns, notes } = merged;
  const [name, into] = [merged.name, merged.into.name].map(harmless);
  const isTold = merged.into.id !== null;
  const brought = [
    ...(isTold ? [plural(turns, 'turn')] : []),
    ...(changes ? [totalsOf(changes, style)] : []),
  ];
  const told = isTold ? `The model of ${into} gets a digest with its next prompt. ` : '';
  return [
    `${dryRun ? 'Would merge' : 'Merged'} ${style.bold(name!)} into ${into}: ${brought.join(', ')}.`,
    ...(changes ? fileLines(changes, style) : []),
    ...(conflicts.length > 0 ? [style.red(`Resolve the conflicts in: ${listOf(conflicts)}`)] : []),
    ...notes.map((note) => style.yellow(say(harmless(note)))),
    ...(dryRun && isTold ? [`\n${harmless(merged.digest)}`] : []),
    ...(dryRun ? [] : [style.dim(told + say('forkmux merge --undo takes the merge back.'))]),
  ].join('\n');
}

export function undoneText(
  { name, changes, snapshot }: Undone,
  style: Style,
  dryRun = false,
): string {
  const totals = changes ? `: ${totalsOf(changes, style)}` : '';
  return [
    `${dryRun ? 'Would undo' : 'Undid'} the merge of ${style.bold(harmless(name))}${totals}.`,
    ...(changes ? fileLines(changes, style) : []),
    ...(snapshot ? [`Your files as they just were are in snapshot ${snapshot}.`] : []),
  ].join('\n');
}

export function landedText(landed: Landed, style: Style, say: Say, dryRun = false): string {
  const { name, branch, commits, subjects, changes, commands, notes } = landed;
  // What was merged before changes no file now.
  const totals = changes?.files ? `, ${totalsOf(changes, style)}` : '';
  return [
    `${dryRun ? 'Would land' : 'Landed'} ${style.bold(harmless(name))} on ${harmless(branch)}: ${plural(commits.length, 'commit')}${totals}.`,
    ...subjects.map(
      (subject, at) => `  ${style.cyan(commits[at]?.slice(0, 7) ?? '+')}  ${oneLine(subject)}`,
    ),
    ...notes.map((note) => style.yellow(say(harmless(note)))),
    ...(commands.length > 0
      ? [
          commands.length > 1 ? 'To push it and open a pull request:' : 'To push it again:',
          ...commands.map((line) => `  ${harmless(line)}`),
        ]
      : []),
  ].join('\n');
}
