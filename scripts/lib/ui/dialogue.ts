import { omissions, renderRecords } from '../conversation/packet.ts';
import type { HistoryPage } from '../history/dialogue.ts';
import { type ReadPassage, turnsIn } from '../history/passage.ts';
import type { Attachment } from '../send/attach.ts';
import { harmless, oneLine, plural, shellLine } from '../system/text.ts';

export function describePage(page: HistoryPage): string {
  const { records, total, offset, next_offset, turns } = page;
  const range =
    records.length > 0
      ? `Records ${offset + 1} to ${offset + records.length} of ${total}, from ${turnsIn(records)} of ${turns}.`
      : `It has ${plural(total, 'record')}, and none past offset ${offset}.`;
  const next = next_offset === null ? '' : ` Go on with --offset ${next_offset}.`;
  return harmless(
    `${renderRecords(records, { withTurns: true })}\n\n${range}${next} ${omissions(page)}`,
  ).trimStart();
}

export function describePassage(passage: ReadPassage): string {
  const { id, records, turns, quote, missing } = passage;
  const range = `${records[0]?.turn}-${records.at(-1)?.turn}`;
  const command = shellLine(['forkmux', 'history', id, '--turn', range]);
  const lines = [
    `From ${oneLine(turnsIn(records), 100)} of the ${turns} in ${id}. ${omissions(passage)}`,
    missing > 0 && `${plural(missing, 'record')} did not fit whole. ${command} pages through them.`,
    quote && `Outside its messages, the search matched: ${quote}`,
  ];
  return harmless(
    `${renderRecords(records, { withTurns: true })}\n\n${lines.filter(Boolean).join('\n')}`,
  );
}

export function describeAttachment(attachment: Attachment): string {
  const { id, messages, part, inline, file } = attachment;
  const lines = [
    `Attached ${plural(messages, 'message')} of ${id}${part ? `, ${part}` : ''}. The model gets them with your next prompt.`,
    ...(file
      ? [
          `Only ${part ? '' : 'the last '}${inline} fit inline. It is told to read the rest in ${file}`,
        ]
      : []),
    omissions(attachment),
  ];
  return harmless(lines.join('\n'));
}
