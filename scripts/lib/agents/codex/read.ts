import { createHash } from 'node:crypto';
import {
  type Conversation,
  emptyConversation,
  type Entry,
  type Point,
  type ReadOptions,
  startTurn,
  type Transcript,
} from '../../conversation/model.ts';
import { asText, scanRecords } from '../jsonl/scan.ts';
import { threadName } from './files.ts';
import { type CodexItem, entryOf } from './items.ts';
import { lineageOf, type Meta } from './lineage.ts';

interface CodexRecord {
  timestamp?: string;
  type?: string;
  payload?: CodexItem & {
    cwd?: string;
    model?: string;
    turn_id?: string;
    num_turns?: number;
    message?: string;
    thread_name?: string;
    info?: { last_token_usage?: Usage; total_token_usage?: Usage } | null;
  };
}

type Usage = Record<'input_tokens' | 'output_tokens' | 'total_tokens', number | undefined>;

export async function readCodex(
  transcript: Transcript,
  options: ReadOptions,
): Promise<Conversation> {
  const conversation = emptyConversation(transcript);
  const { parts, whole } = await lineageOf(transcript.path, options.upTo);
  const follow = follower(conversation, options);
  for (const { path, bytes, meta } of parts) {
    const inFile = path === transcript.path ? {} : { path };
    conversation.cwd = asText(meta.cwd) ?? conversation.cwd;
    if (options.openingOnly && hasReply(conversation)) continue;
    conversation.skippedLines += await scanRecords<CodexRecord>(path, bytes, (record, end) => {
      follow(record, { bytes: end, ...inFile });
      return options.openingOnly && hasReply(conversation) ? 'stop' : undefined;
    });
  }
  const own: Meta = parts.at(-1)?.meta ?? {};
  const spawner = own.parent_thread_id ?? own.source?.subagent?.thread_spawn?.parent_thread_id;
  return {
    ...conversation,
    title: threadName(transcript.id) ?? conversation.title,
    createdAt: asText(own.timestamp),
    forkedFrom: asText(own.forked_from_id),
    subagentOf: asText(spawner),
    inherited: parts.slice(0, -1).map(({ path, bytes = 0 }) => ({ path, bytes })),
    whole: whole && conversation.whole,
  };
}

const hasReply = ({ turns }: Conversation): boolean =>
  turns.length > 1 || (turns[0]?.entries.length ?? 0) > 1;

/** Gives a function that applies each record in turn to `conversation`. */
function follower(
  conversation: Conversation,
  { withoutResults }: ReadOptions,
): (record: CodexRecord, end: Point) => void {
  const { turns } = conversation;
  /** Codex's own unit of work. It may have no prompt, as a compaction has not, or several. */
  let task: { id?: string; prompted?: boolean; used?: boolean } | undefined;
  let tokensSoFar: number | undefined;

  function add(entry: Entry, timestamp: string, end: Point): void {
    const isPrompt = entry.kind === 'user' && !task?.prompted;
    if (isPrompt || turns.length === 0) {
      const prompt = isPrompt ? entry.text : '';
      const id = task?.id ?? digest(`${turns.at(-1)?.id} ${prompt}`);
      startTurn(turns, { id, timestamp, prompt, end });
    }
    if (task)
      task = {
        id: isPrompt ? undefined : task.id,
        prompted: isPrompt || task.prompted,
        used: true,
      };
    const turn = turns.at(-1)!;
    turn.entries.push(entry);
    turn.end = end;
    turn.endedAt = timestamp;
    turn.complete = !task && entry.kind === 'assistant';
    conversation.updatedAt = timestamp || conversation.updatedAt;
  }

  return ({ type, payload = {}, timestamp }, end) => {
    const turn = turns.at(-1);
    switch (type === 'event_msg' ? payload.type : type) {
      case 'response_item': {
        const entry = entryOf(payload, withoutResults);
        return entry && add(entry, asText(timestamp) ?? '', end);
      }
      case 'turn_context':
        conversation.cwd = asText(payload.cwd) ?? conversation.cwd;
        conversation.model = asText(payload.model) ?? conversation.model;
        return;
      case 'task_started':
      case 'turn_started':
        task = { id: asText(payload.turn_id) };
        return;
      case 'task_complete':
      case 'turn_complete':
      case 'turn_aborted':
        if (turn && task?.used) Object.assign(turn, { complete: true, end });
        // A turn that runs to its end is closed only after its hooks have fired.
        if (turn && task?.used && payload.type === 'turn_aborted') turn.endedAt = asText(timestamp);
        task = undefined;
        return;
      case 'token_count': {
        const { last_token_usage: last, total_token_usage: total } = payload.info ?? {};
        // The count is repeated whenever the rate limits change.
        if (!turn || !last || total?.total_tokens === tokensSoFar) return;
        tokensSoFar = total?.total_tokens;
        turn.tokens.input += Number(last.input_tokens) || 0;
        turn.tokens.output += Number(last.output_tokens) || 0;
        return;
      }
      case 'compacted':
        if (!turn) conversation.whole = false;
        conversation.compactions.push({
          afterTurn: turns.length,
          summary: asText(payload.message) ?? '',
        });
        return;
      case 'thread_rolled_back':
        turns.splice(Math.max(0, turns.length - (Number(payload.num_turns) || 0)));
        conversation.compactions = conversation.compactions.filter(
          ({ afterTurn }) => afterTurn <= turns.length,
        );
        task = undefined;
        return;
      case 'thread_name_updated':
        conversation.title = asText(payload.thread_name);
    }
  };
}

/** In the shape of a UUID, as other turns' ids are. */
const digest = (text: string): string =>
  createHash('sha256')
    .update(text)
    .digest('hex')
    .replace(/(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
