import { omissions, renderRecords } from '../conversation/packet.ts';
import type { HistoryPage } from '../history/dialogue.ts';
import type { Attachment } from '../send/attach.ts';
import { harmless, plural } from '../system/text.ts';

export function describePage(page: HistoryPage): string {
  const { records, total, offset, next_offset } = page;
  const range =
    records.length > 0
      ? `Records ${offset + 1} to ${offset + records.length} of ${total}.`
      : `It has ${plural(total, 'record')}, and none past offset ${offset}.`;
  const next = next_offset === null ? '' : ` Go on with --offset ${next_offset}.`;
  return harmless(`${renderRecords(records)}\n\n${range}${next} ${omissions(page)}`).trimStart();
}

export function describeAttachment(attachment: Attachment): string {
  const { id, messages, inline, file } = attachment;
  const lines = [
    `Attached ${plural(messages, 'message')} of ${id}. The model gets them with your next prompt.`,
    ...(file ? [`Only the last ${inline} fit inline. It is told to read the rest in ${file}`] : []),
    omissions(attachment),
  ];
  return harmless(lines.join('\n'));
}
