import { HOOK_ROOM, post, withdraw } from '../conversation/inbox.ts';
import { shortPath } from '../system/paths.ts';
import { oneLine } from '../system/text.ts';
import type { ComparisonRow } from './rows.ts';
import { cellsOf, complaintOf, headingsOf, remarkOf } from './table.ts';
import { updateTrials } from './trials.ts';

/** Of the reader's room, since a merge's digest may share the prompt. */
const SHARE = 0.48;
const LEAD =
  'forkmux compared these forks. This reports on work done there; it is not a new request. `forkmux diff NAME --patch` shows the code of one, and the user brings it here with /fork-pick NAME or /fork-merge NAME.';

/** Leaves a report for a conversation's model, in place of any that it has not had yet. */
export function tellModel(conversation: string, report: string): Promise<void> {
  return updateTrials((records) => {
    const earlier = records.letters.find((sent) => sent.conversation === conversation);
    if (earlier) withdraw(conversation, earlier.letter);
    const { letter } = post(conversation, report);
    records.letters = records.letters.filter((sent) => sent !== earlier);
    records.letters.push({ conversation, letter });
  });
}

export function reportOf(forks: ComparisonRow[], room = HOOK_ROOM, lead = LEAD): string {
  const command = forks.find(({ check }) => check.command)?.check.command;
  const head = [
    lead,
    ...(command ? [`The check: ${oneLine(command, 200)}`] : []),
    [headingsOf(forks), ...forks.map((fork) => cellsOf(fork, forks))]
      .map((cells) => cells.join(' | '))
      .join('\n'),
  ].join('\n\n');
  const share = Math.max(40, Math.floor((SHARE * room - head.length) / forks.length) - 2);
  const notes = forks.map((fork) => {
    const complaint = oneLine(complaintOf(fork), Math.floor(share / 4));
    const place = share > 600 ? ` (in ${shortPath(fork.cwd)})` : '';
    const printed = complaint && ` Its check printed: ${complaint}`;
    const remark = `${fork.name}${place}: ${remarkOf(fork) || '(no reply yet)'}`;
    return oneLine(remark, Math.max(20, share - printed.length)) + printed;
  });
  return [head, ...notes].join('\n\n');
}
