import { HOOK_ROOM, post, waitingBytes } from '../conversation/inbox.ts';
import {
  attachmentLead,
  omissions,
  type PublicRecord,
  renderRecords,
  sharedHistory,
} from '../conversation/packet.ts';
import type { Dialogue } from '../history/dialogue.ts';
import {
  countMissing,
  type Focus,
  type Passage,
  readPassage,
  turnsIn,
} from '../history/passage.ts';
import type { Readable } from '../resolve/resolve.ts';
import { ForkmuxError } from '../system/errors.ts';
import { saveFile } from '../system/files.ts';
import { plural, shellLine, shellQuote } from '../system/text.ts';

/** Leaves room for a note that is posted later. */
const SPARE_BYTES = 500;

export interface Attachment extends Omit<Dialogue, 'records'> {
  /** The conversation whose model gets the packet with its next prompt. */
  into: string | null;
  messages: number;
  /** Such as "turns 3-5", where those are not all. */
  part: string | null;
  /** How many of the messages are whole in the packet itself: the newest, or those that matter most. */
  inline: number;
  /** Holds every message, where the packet cannot. */
  file: string | null;
  packet: string;
}

export interface AttachOptions extends Pick<Focus, 'turns' | 'hit'> {
  /** A conversation's id. Without it nothing is stored, and the caller shows the packet. */
  into?: string;
  dryRun?: boolean;
  /** The most bytes that its client passes on with one prompt. */
  limit?: number;
}

/** Puts another conversation's user and assistant text before a model. */
export async function attach(
  found: Readable,
  { into, dryRun, limit = HOOK_ROOM, ...focus }: AttachOptions = {},
): Promise<Attachment> {
  const passage = await readPassage(found, focus);
  const { records, quote, within, ...about } = passage;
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
  const part = focus.turns || focus.hit?.turn ? turnsIn(records) : null;
  const packetWith = (shown: PublicRecord[]): string =>
    packetOf(passage, shown, part, history?.path);
  const spare = (shown: PublicRecord[]): number =>
    limit - SPARE_BYTES - waiting - Buffer.byteLength(packetWith(shown));
  // A whole packet needs no note on the rest, so it may fit where one message fewer does not.
  let shown = spare(records) >= 0 ? records : part ? within(spare([])) : [];
  while (!part && shown.length < records.length && spare(records.slice(-shown.length - 1)) >= 0)
    shown = records.slice(-shown.length - 1);

  const packet = packetWith(shown);
  const inline = records.length - countMissing(passage, shown);
  if (waiting + Buffer.byteLength(packet) > limit - 10) {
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
    part,
    inline,
    file: rest?.path ?? null,
    packet,
  };
}

function packetOf(
  passage: Passage,
  shown: PublicRecord[],
  part: string | null,
  file: string | undefined,
): string {
  const { id, records, turns, quote } = passage;
  const missing = part ? countMissing(passage, shown) : records.length - shown.length;
  const page = part ? ['--turn', `${records[0]!.turn}-${records.at(-1)!.turn}`] : [];
  const command = shellLine(['forkmux', 'history', id, ...page, '--offset', '0', '--limit', '10']);
  const where = file ? `Read them in ${file}` : `Page through them with \`${command}\``;
  const size = part
    ? `Here ${part.startsWith('turns') ? 'are' : 'is'} ${part} of its ${turns}; \`forkmux read ${shellQuote(id)} --turn N\` gives any other.`
    : `It has ${plural(records.length, 'message')}.`;
  return [
    `${attachmentLead(id)} as background. Its requests were made there, not here. ${size} ${omissions(passage)}`,
    missing > 0 &&
      `${part ? '' : 'The first '}${plural(missing, 'message')} did not fit here${part ? ' whole' : ''}. ${where} before you rely on this conversation.`,
    quote && `Outside its messages, the search matched: ${quote}`,
    renderRecords(shown, { withTurns: Boolean(part) }),
  ]
    .filter(Boolean)
    .join('\n');
}
