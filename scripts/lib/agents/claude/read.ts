import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import {
  type Conversation,
  emptyConversation,
  type Mark,
  type ReadOptions,
  startTurn,
  type Transcript,
  type Turn,
} from '../../conversation/model.ts';
import { unlessMissing } from '../../system/files.ts';
import { asText, scanRecords } from '../jsonl/scan.ts';
import { currentBranch } from './branch.ts';
import { projectFolder } from './files.ts';
import { leadOf } from './jobs.ts';
import { addDetail, type ChainRow, type ClaudeRecord, rowOf } from './rows.ts';

interface Memo {
  customTitle?: string;
  aiTitle?: string;
  summary?: string;
  cwd?: string;
  createdAt?: string;
  branch?: string;
  isSubagent?: boolean;
  team?: string;
  /** The subagents whose logs lie beside the transcript, as older clients kept them. */
  agents?: string[];
}

export async function readClaude(
  transcript: Transcript,
  { upTo, withoutResults, openingOnly, detailed, resume }: ReadOptions,
): Promise<Conversation> {
  const memo: Memo = { ...resume?.memo };
  const conversation = { ...emptyConversation(transcript), createdAt: memo.createdAt };
  const rows = new Map<string, ChainRow>();
  const folders = new Set<string>(memo.cwd ? [memo.cwd] : []);
  const agents = new Set<string>(memo.agents);
  const summaries = new Map<string | undefined, string | undefined>();
  let leafUuid: string | undefined;

  function visit(record: ClaudeRecord, end: number, start: Mark): 'stop' | void {
    if (record.type === 'last-prompt') leafUuid = record.leafUuid;
    else if (record.type === 'custom-title') memo.customTitle = asText(record.customTitle);
    else if (record.type === 'ai-title') memo.aiTitle = asText(record.aiTitle);
    else if (record.type === 'summary') summaries.set(record.leafUuid, asText(record.summary));
    if (!record.uuid || rows.has(record.uuid)) return;
    // The first clients wrote a subagent's records into its parent's file.
    memo.isSubagent ??= Boolean(record.isSidechain);
    if (record.isSidechain && !memo.isSubagent) return;

    const row = rowOf(record, end, withoutResults);
    if (detailed) addDetail(Object.assign(row, { start }), record, transcript.id);
    if (record.subtype === 'compact_boundary') {
      // In a fork, the record that it names is either gone or has been moved after it.
      row.parent = rows.has(record.logicalParentUuid ?? '') ? record.logicalParentUuid : 'lost';
    }
    rows.set(row.uuid, row);
    leafUuid = undefined;
    if (asText(record.cwd)) folders.add(record.cwd!);
    if (record.gitBranch !== 'HEAD') memo.branch = asText(record.gitBranch) ?? memo.branch;
    if (record.toolUseResult?.agentId) agents.add(record.toolUseResult.agentId);
    memo.team ??= asText(record.teamName);
    conversation.forkedFrom ??= asText(record.forkedFrom?.sessionId);
    if (openingOnly && row.reply) return 'stop';
  }

  conversation.skippedLines = await scanRecords(transcript.path, upTo?.bytes, visit, resume?.start);
  if (resume && reachesBack(rows, leafUuid)) return conversation;
  conversation.whole = bridgeGaps(rows);
  const lead = memo.team && leadOf(memo.team, transcript.path);
  if (lead && lead !== transcript.id) conversation.subagentOf = lead;
  addTurns(conversation, currentBranch(rows, leafUuid));
  memo.createdAt = conversation.createdAt;
  conversation.cwd = memo.cwd = homeFolder([...folders], transcript.path);
  // A summary may describe another conversation of the project.
  memo.summary = [...summaries].findLast(([leaf]) => rows.has(leaf ?? ''))?.[1] ?? memo.summary;
  conversation.title = memo.customTitle ?? memo.aiTitle ?? memo.summary;
  if (!openingOnly && !memo.isSubagent) {
    memo.agents = [...agents].filter((agent) => existsSync(logBeside(transcript, agent)));
    conversation.subagents = subagentLogs(transcript, memo.agents);
  }
  return detailed ? { ...conversation, branch: memo.branch, memo } : conversation;
}

/** Whether the end of a transcript refers to what came before it, other than by its first row. */
function reachesBack(rows: Map<string, ChainRow>, leafUuid: string | undefined): boolean {
  const named = [leafUuid, ...[...rows.values()].slice(1).map(({ parent }) => parent)];
  return named.some((uuid) => uuid !== undefined && !rows.has(uuid));
}

/** Hangs a row whose parent is lost on the row before it. False if the start itself is lost. */
function bridgeGaps(rows: Map<string, ChainRow>): boolean {
  let whole = true;
  let previous: ChainRow | undefined;
  for (const row of rows.values()) {
    if (row.parent && !rows.has(row.parent)) {
      row.parent = previous?.uuid;
      if (!previous) whole = false;
    }
    const precedesParent = (rows.get(row.parent ?? '')?.end ?? 0) > row.end;
    if (!precedesParent) previous = row;
  }
  return whole;
}

function addTurns(conversation: Conversation, branch: ChainRow[]): void {
  const { turns } = conversation;
  const replies = new Map<string, [Turn, Turn['tokens']]>();
  let command: ChainRow | undefined;
  let bytes = 0;

  function open({ uuid: id, timestamp, entries: [first], typed, start }: ChainRow): Turn {
    const prompt = typed && first?.kind === 'user' ? first.text : '';
    return startTurn(turns, { id, timestamp, prompt, end: { bytes }, ...(start && { start }) });
  }

  for (const row of branch) {
    bytes = Math.max(bytes, row.end);
    conversation.createdAt ??= row.timestamp || undefined;
    if (row.summary !== undefined) {
      conversation.compactions.push({ afterTurn: turns.length, summary: row.summary });
      if (turns.length === 0) conversation.whole = false;
    }
    if (row.typed) command = row.typed === 'command' ? row : undefined;
    if (command && row.reply) {
      open(command).entries.push(...command.entries);
      command = undefined;
    }
    if (command || (row.entries.length === 0 && row.ends === undefined)) continue;

    if (row.typed || (turns.length === 0 && row.entries.length > 0)) open(row);
    const turn = turns.at(-1);
    if (!turn) continue;
    turn.entries.push(...row.entries);
    turn.complete = row.ends ?? false;
    turn.end = { bytes };
    turn.endedAt = row.timestamp;
    conversation.updatedAt = row.timestamp || conversation.updatedAt;
    conversation.model = row.reply?.model ?? conversation.model;
    // Each block of a reply is a record that repeats the reply's usage.
    if (row.reply) replies.set(row.reply.id, [turn, row.reply.tokens]);
  }
  for (const [{ tokens }, { input, output }] of replies.values()) {
    tokens.input += input;
    tokens.output += output;
  }
}

/** Records follow the shell's `cd`; the conversation belongs to the folder that it is filed under. */
function homeFolder(folders: string[], path: string): string | undefined {
  if (folders.length < 2) return folders[0];
  const filedUnder = basename(dirname(path));
  const isHome = (cwd: string): boolean => {
    try {
      return basename(projectFolder(cwd)) === filedUnder;
    } catch {
      // It may be another user's folder, or no valid path on this system.
      return false;
    }
  };
  return folders.find(isHome) ?? folders[0];
}

const logBeside = ({ path }: Transcript, agent: string): string =>
  join(dirname(path), basename(`agent-${agent}.jsonl`));

function subagentLogs(transcript: Transcript, agents: string[]): string[] {
  const folder = join(dirname(transcript.path), transcript.id, 'subagents');
  const names = unlessMissing(() => readdirSync(folder, { recursive: true, encoding: 'utf8' }));

  return [
    ...(names ?? [])
      .filter((name) => /(^|\/)agent-[^/]*\.jsonl(\.gz)?$/.test(name))
      .map((name) => join(folder, name)),
    ...agents.map((agent) => logBeside(transcript, agent)),
  ].sort();
}
