import { createHash } from 'node:crypto';
import {
  type Conversation,
  emptyConversation,
  type Entry,
  type Mark,
  type Point,
  type ReadOptions,
  startTurn,
  type Transcript,
} from '../../conversation/model.ts';
import { asText, scanRecords, type Visitor } from '../jsonl/scan.ts';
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
  const own: Meta = parts.at(-1)?.meta ?? {};
  const { resume, detailed } = options;
  Object.assign(conversation, resume?.memo);
  const follow = follower(conversation, own, options);
  for (const { path, bytes, meta } of resume ? parts.slice(-1) : parts) {
    const isOwnFile = path === transcript.path;
    // A reverted thread's earlier rollouts are its own.
    const isInherited = !isOwnFile && meta.id !== transcript.id;
    if (!resume) conversation.cwd = asText(meta.cwd) ?? conversation.cwd;
    if (options.openingOnly && hasReply(conversation)) continue;
    const visit: Visitor<CodexRecord> = (record, end, start) => {
      follow(record, {
        end: { bytes: end, ...(!isOwnFile && { path }) },
        start: detailed && isOwnFile ? start : undefined,
        isInherited,
      });
      return options.openingOnly && hasReply(conversation) ? 'stop' : undefined;
    };
    const from = resume?.start ?? { bytes: 0, skipped: conversation.skippedLines };
    conversation.skippedLines = await scanRecords(path, bytes, visit, from);
  }
  const spawner = own.parent_thread_id ?? own.source?.subagent?.thread_spawn?.parent_thread_id;
  return {
    ...conversation,
    title: threadName(transcript.id) ?? conversation.title,
    createdAt: asText(own.timestamp),
    forkedFrom: asText(own.forked_from_id),
    subagentOf: asText(spawner),
    inherited: parts.slice(0, -1).map(({ path, bytes = 0 }) => ({ path, bytes })),
    whole: whole && conversation.whole,
    ...(detailed && {
      branch: asText(own.git?.branch),
      remote: asText(own.git?.repository_url),
      memo: { cwd: conversation.cwd, title: conversation.title },
    }),
  };
}

const hasReply = ({ turns }: Conversation): boolean =>
  turns.length > 1 || (turns[0]?.entries.length ?? 0) > 1;

/** Where a record is. */
interface Place {
  start: Mark | undefined;
  end: Point;
  isInherited: boolean;
}

/** Gives a function that applies each record in turn to `conversation`. */
function follower(
  conversation: Conversation,
  own: Meta,
  { withoutResults, detailed, resume }: ReadOptions,
): (record: CodexRecord, place: Place) => void {
  const { turns } = conversation;
  /** Codex's own unit of work. It may have no prompt, as a compaction has not, or several. */
  let task: { id?: string; prompted?: boolean; used?: boolean; start?: Mark } | undefined;
  let isLost = false;
  let tokensSoFar: number | undefined;

  function add(entry: Entry, timestamp: string, { start, end, isInherited }: Place): void {
    const isPrompt = entry.kind === 'user' && !task?.prompted;
    if (isPrompt || turns.length === 0) {
      const prompt = isPrompt ? entry.text : '';
      const made = turns.length === 0 ? resume?.id : undefined;
      const id = task?.id ?? made ?? digest(`${turns.at(-1)?.id} ${prompt}`);
      const mark = task ? task.start : start;
      startTurn(turns, { id, timestamp, prompt, end, ...(isPrompt && mark && { start: mark }) });
    }
    if (task)
      task = {
        id: isPrompt ? undefined : task.id,
        prompted: isPrompt || task.prompted,
        used: true,
      };
    const turn = turns.at(-1)!;
    if (detailed && entry.kind === 'tool_result') entry.detail = { at: timestamp };
    if (detailed && entry.kind === 'tool_call') {
      isInherited ||= isCopied(turn.id, own);
      entry.detail = { at: timestamp, cwd: conversation.cwd, isInherited };
    }
    turn.entries.push(entry);
    turn.end = end;
    turn.endedAt = timestamp;
    turn.complete = !task && entry.kind === 'assistant';
    conversation.updatedAt = timestamp || conversation.updatedAt;
  }

  return ({ type, payload = {}, timestamp }, place) => {
    if (isLost) return;
    const { start, end } = place;
    const turn = turns.at(-1);
    switch (type === 'event_msg' ? payload.type : type) {
      case 'response_item': {
        const entry = entryOf(payload, withoutResults);
        return entry && add(entry, asText(timestamp) ?? '', place);
      }
      case 'turn_context':
        conversation.cwd = asText(payload.cwd) ?? conversation.cwd;
        conversation.model = asText(payload.model) ?? conversation.model;
        return;
      case 'task_started':
      case 'turn_started':
        task = { id: asText(payload.turn_id), start };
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
        isLost = Boolean(resume) && turns.length === 0;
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

/** Older clients copied a parent's records into its fork. Ids of version 7 are in order of time. */
function isCopied(turnId: string, { id = '', forked_from_id }: Meta): boolean {
  return (
    Boolean(forked_from_id) && [id, turnId].every((each) => /^0.{13}7/.test(each)) && turnId < id
  );
}

/** In the shape of a UUID, as other turns' ids are. */
const digest = (text: string): string =>
  createHash('sha256')
    .update(text)
    .digest('hex')
    .replace(/(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
