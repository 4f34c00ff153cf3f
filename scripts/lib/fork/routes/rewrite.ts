import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readConversation } from '../../agents/read.ts';
import { agentOf } from '../../agents/registry.ts';
import type { Draft } from '../../conversation/draft.ts';
import type { Conversation, Point } from '../../conversation/model.ts';
import {
  characters,
  leftOut,
  omissions,
  publicRecords,
  renderRecords,
} from '../../conversation/packet.ts';
import { isFolder, saveFile } from '../../system/files.ts';
import { plural } from '../../system/text.ts';
import { currentLaunch, environmentOf, programFor } from '../inherit.ts';
import type { Carried, RouteParts, RoutePlan } from '../plan.ts';
import type { ForkRequest } from '../request.ts';
import { directPacket, type Packet, selectorPacket } from './packets.ts';

const DEFAULT_BUDGET = 24_000;

/** Plans a route on which the fork's history is written anew, from the public records alone. */
export async function planRewrite(parts: RouteParts, request: ForkRequest): Promise<RoutePlan> {
  const { source, start, provider } = parts;
  const { route: kind = 'native', budget = DEFAULT_BUDGET, prompt } = request;
  const read = start.history && (await readConversation(start.history, { upTo: start.point }));
  if (!read?.turns.length) return { kind, notes: [], carry: () => ({ done: () => {} }) };
  const conversation = await withLetters(withLostStart(read), start.point);
  if (kind === 'selector' && request.dryRun) {
    const notes = ["A dry run sends nothing, so the parent's model has not chosen the records."];
    return { kind, notes, carry: () => ({ done: () => {} }) };
  }

  let packet: Packet;
  let turns: Draft['turns'];
  if (kind === 'native') {
    const { records, masked, turns: all } = await publicRecords(conversation.turns);
    packet = { text: renderRecords(records), records: records.length, masked };
    turns = all;
  } else {
    const env = await environmentOf(source);
    packet = await (kind === 'direct'
      ? directPacket(conversation, budget)
      : selectorPacket(
          conversation,
          budget,
          {
            provider: source.provider,
            program: programFor(source.provider, env),
            env,
            launch: await currentLaunch(source),
            cwd: isFolder(source.cwd) ? source.cwd : parts.workspace.cwd,
          },
          prompt,
        ));
    turns = [turnOf(packet, conversation)];
  }

  const { text, records, masked, history } = packet;
  const size = characters(text);
  const notes = [
    `Carries ${plural(records, 'record')}, ${plural(size, 'character')}. ${omissions({ left_out: leftOut(conversation), masked })}`,
    ...(history ? [`The whole history is in ${history.path}`] : []),
  ];
  return {
    kind,
    records,
    characters: size,
    masked,
    history_file: history?.path,
    packet: text,
    notes,
    options: (history && agentOf(provider).readAccessTo?.(history.path)) ?? [],
    carry() {
      if (history) saveFile(history.path, history.text);
      return written(parts, turns);
    },
  };
}

/** Where the turns before a compaction are gone, its summary is all that tells of them. */
function withLostStart(conversation: Conversation): Conversation {
  const summary = conversation.compactions.find(({ afterTurn }) => afterTurn === 0)?.summary;
  if (summary) conversation.turns[0]!.entries.unshift({ kind: 'user', text: summary });
  return conversation;
}

/** Digests and attachments are in the parent's context, though no turn has them. */
async function withLetters(
  conversation: Conversation,
  point: Point | undefined,
): Promise<Conversation> {
  const { provider, path, turns } = conversation;
  for (const { text, bytes } of (await agentOf(provider).lettersIn?.(
    path,
    point?.path ? 0 : point?.bytes,
  )) ?? []) {
    const turn = turns.find(({ end }) => !end.path && end.bytes >= bytes);
    turn?.entries.splice(1, 0, { kind: 'user', text });
  }
  return conversation;
}

/** The packet stands for the turns up to the last, and a client resumes only after a reply. */
function turnOf({ text }: Packet, { turns }: Conversation): Draft['turns'][number] {
  return {
    id: turns.at(-1)!.id,
    timestamp: new Date().toISOString(),
    entries: [
      { kind: 'user', text },
      { kind: 'assistant', text: 'Ready to continue.' },
    ],
  };
}

function written({ id, provider, source, workspace }: RouteParts, turns: Draft['turns']): Carried {
  const folder = mkdtempSync(join(tmpdir(), 'forkmux-'));
  const done = (): void => rmSync(folder, { recursive: true, force: true });
  const path = join(folder, `${id}.jsonl`);
  try {
    agentOf(provider).write({ id, cwd: workspace.cwd, turns }, path);
  } catch (error) {
    done();
    throw error;
  }
  const briefing =
    provider === source.provider
      ? undefined
      : 'Another coding agent held this conversation until now. Its tools may differ from yours: use your own.';
  return { history: { provider, id, path }, briefing, done };
}
