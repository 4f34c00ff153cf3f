import { askOnce, type HeadlessClient } from '../../agents/headless.ts';
import type { Conversation } from '../../conversation/model.ts';
import {
  attachmentsIn,
  characters,
  publicRecords,
  renderRecords,
  sharedHistory,
} from '../../conversation/packet.ts';
import { ForkmuxError } from '../../system/errors.ts';
import { plural } from '../../system/text.ts';
import { badSelection, selected, selectionPrompt } from './selection.ts';

/** The text that a fresh conversation starts with. */
export interface Packet {
  text: string;
  records: number;
  masked: number;
  /** The whole history, where the packet is only a part of it. */
  history?: { path: string; text: string };
}

/** Every public record, or `native_required`. */
export async function directPacket(conversation: Conversation, budget: number): Promise<Packet> {
  const { id, turns, whole, skippedLines } = conversation;
  const attachments = attachmentsIn(turns);
  if (!whole) throw nativeRequired(`The start of ${id} is not in its transcript`);
  if (skippedLines > 0)
    throw nativeRequired(`${id} has ${plural(skippedLines, 'unreadable line')}`);
  if (attachments > 0)
    throw nativeRequired(
      `${id} has ${plural(attachments, 'attachment')}, which a packet cannot hold`,
    );

  const { records, masked } = await publicRecords(turns);
  const text = `You are continuing an earlier conversation. Here is every record of it, in order.\n${renderRecords(records)}`;
  const size = characters(text);
  if (size > budget) {
    throw nativeRequired(
      `The packet has ${size} characters, and the budget is ${budget}`,
      ', or raise --budget',
    );
  }
  return { text, records: records.length, masked };
}

/** The records that the agent's own model picks. Their text is ours, never the model's. */
export async function selectorPacket(
  { id, turns }: Conversation,
  budget: number,
  client: HeadlessClient,
  task?: string,
): Promise<Packet> {
  const { records, masked } = await publicRecords(turns);
  const history = sharedHistory(id, records);
  const lead = `You are continuing an earlier conversation. Here is a selection of its ${plural(records.length, 'record')}. When you need the others, read ${history.path}\n`;
  const room = budget - characters(lead);
  if (!records.some((record) => characters(renderRecords([record])) <= room)) {
    throw nativeRequired(
      `No record fits the budget of ${budget} characters`,
      ', or raise --budget',
    );
  }
  const chosen = selected(records, await askOnce(client, selectionPrompt(records, room, task)));
  const text = lead + renderRecords(chosen);
  if (characters(text) > budget) {
    throw badSelection(`chose ${characters(text)} characters, and the budget is ${budget}`);
  }
  return { text, records: chosen.length, masked, history };
}

const nativeRequired = (cause: string, orElse = ''): ForkmuxError =>
  new ForkmuxError('native_required', `${cause}. Use --route native${orElse}.`);
