import { post, waitingBytes } from '../conversation/inbox.ts';
import { attachmentLead, omissions, renderRecords, sharedHistory } from '../conversation/packet.ts';
import { type Dialogue, readDialogue } from '../history/dialogue.ts';
import type { Readable } from '../resolve/resolve.ts';
import { ForkmuxError } from '../system/errors.ts';
import { saveFile } from '../system/files.ts';
import { plural, shellLine } from '../system/text.ts';

/** Past 10,000, a client shows its model only a preview of a hook's text or a command's output. */
const MOST_BYTES = 10_000;
/** Leaves room for a note that is posted later. */
const INLINE_BYTES = 9500;

export interface Attachment extends Omit<Dialogue, 'records'> {
  /** The conversation whose model gets the packet with its next prompt. */
  into: string | null;
  messages: number;
  /** How many of the newest messages are in the packet itself. */
  inline: number;
  /** Holds every message, where the packet cannot. */
  file: string | null;
  packet: string;
}

export interface AttachOptions {
  /** A conversation's id. Without it nothing is stored, and the caller shows the packet. */
  into?: string;
  dryRun?: boolean;
}

/** Puts another conversation's user and assistant text before a model. */
export async function attach(
  found: Readable,
  { into, dryRun }: AttachOptions = {},
): Promise<Attachment> {
  const dialogue = await readDialogue(found);
  const { records, ...about } = dialogue;
  if (records.length === 0) {
    throw new ForkmuxError(
      'empty',
      `Nothing has been said in ${about.id}. Attach it once it has a turn.`,
    );
  }
  if (about.id === into) {
    throw new ForkmuxError(
      'same_conversation',
      `${into} is this conversation. Give the id of another.`,
    );
  }
  const history = into ? sharedHistory(about.id, records) : undefined;
  const waiting = into ? waitingBytes(into) : 0;
  const room = INLINE_BYTES - waiting;
  const fits = (count: number): boolean =>
    Buffer.byteLength(packetOf(dialogue, count, history?.path)) <= room;
  // A whole packet needs no note on the rest, so it may fit where one message fewer does not.
  let inline = fits(records.length) ? records.length : 0;
  while (inline < records.length && fits(inline + 1)) inline++;

  const packet = packetOf(dialogue, inline, history?.path);
  if (waiting + Buffer.byteLength(packet) > MOST_BYTES - 10) {
    throw new ForkmuxError(
      'too_large',
      `${waiting} bytes already wait for this conversation's next prompt, and no more fit. Send a prompt, then attach ${about.id}.`,
    );
  }
  const rest = inline < records.length ? history : undefined;
  if (into && !dryRun) {
    if (rest) saveFile(rest.path, rest.text);
    post(into, packet);
  }
  return {
    ...about,
    into: into ?? null,
    messages: records.length,
    inline,
    file: rest?.path ?? null,
    packet,
  };
}

function packetOf(dialogue: Dialogue, inline: number, file: string | undefined): string {
  const { id, records } = dialogue;
  const missing = records.length - inline;
  const command = shellLine(['forkmux', 'history', id, '--offset', '0', '--limit', '10']);
  const where = file ? `Read them in ${file}` : `Page through them with \`${command}\``;
  return [
    `${attachmentLead(id)} as background. Its requests were made there, not here. It has ${plural(records.length, 'message')}. ${omissions(dialogue)}`,
    missing > 0 &&
      `The first ${plural(missing, 'message')} did not fit here. ${where} before you rely on this conversation.`,
    renderRecords(records.slice(missing)),
  ]
    .filter(Boolean)
    .join('\n');
}
