import { ATTACHMENT, type Entry, type Mark, type Turn } from '../../conversation/model.ts';
import { asText } from '../jsonl/scan.ts';

/** The fields that we read of a transcript's records. */
export interface ClaudeRecord {
  type?: string;
  subtype?: string;
  uuid?: string;
  parentUuid?: string | null;
  logicalParentUuid?: string;
  leafUuid?: string;
  timestamp?: string;
  cwd?: string;
  gitBranch?: string;
  sessionId?: string;
  /** In a fork, the conversation whose request an inherited reply answered. */
  requestSessionId?: string;
  isSidechain?: boolean;
  isMeta?: boolean;
  teamName?: string;
  isCompactSummary?: boolean;
  origin?: { kind?: string; asUser?: boolean };
  forkedFrom?: { sessionId?: string };
  customTitle?: string;
  aiTitle?: string;
  summary?: string;
  toolUseResult?: { agentId?: string; structuredPatch?: { lines: string[] }[] };
  attachment?: { type?: string; commandMode?: string; prompt?: Content };
  message?: {
    id?: string;
    model?: string;
    content?: Content;
    stop_reason?: string | null;
    usage?: Record<string, number | undefined>;
  };
}

type Content = string | Block[];

interface Block {
  type?: string;
  text?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: Content;
  is_error?: boolean;
}

/** What is kept of one record of the chain. */
export interface ChainRow {
  uuid: string;
  parent: string | undefined;
  start?: Mark;
  end: number;
  timestamp: string;
  entries: Entry[];
  /** The user typed it. A slash command is a turn only if the model answers it. */
  typed?: 'prompt' | 'command';
  /** Whether the reply has ended with this record, for a record that tells. */
  ends?: boolean;
  reply?: { id: string; model: string | undefined; tokens: Turn['tokens'] };
  /** The summary of a compaction. */
  summary?: string;
}

const INJECTED =
  /^\s*<(local-command-\w+|ide_\w+|task-notification|user-prompt-submit-hook|teammate-message)[ >]/;
const REMINDER = /\n*^<system-reminder>(?:(?!<system-reminder>)[^])*?<\/system-reminder>\n*/gm;

export function rowOf(record: ClaudeRecord, end: number, withoutResults = false): ChainRow {
  const row: ChainRow = {
    uuid: String(record.uuid),
    parent: asText(record.parentUuid),
    end,
    timestamp: asText(record.timestamp) ?? '',
    entries: [],
  };
  const { type, attachment } = record;
  if (type === 'assistant') readReply(row, record);
  else if (type === 'user') readInput(row, record, withoutResults);
  else if (attachment?.type === 'queued_command' && attachment.commandMode === 'prompt') {
    row.entries.push({ kind: 'user', text: textOf(blocksOf(attachment.prompt)) });
  }
  return row;
}

/** Notes on a row's tool calls and results what its record says about them. */
export function addDetail(row: ChainRow, record: ClaudeRecord, id: string): void {
  const { forkedFrom, sessionId = id, requestSessionId = sessionId, toolUseResult } = record;
  const at = row.timestamp;
  for (const entry of row.entries) {
    if (entry.kind === 'tool_call') {
      const isInherited = Boolean(forkedFrom) || requestSessionId !== id;
      entry.detail = { at, cwd: asText(record.cwd), isInherited };
    } else if (entry.kind === 'tool_result') {
      const hunks = toolUseResult?.structuredPatch?.map(({ lines }) => lines.map(String));
      entry.detail = { at, hunks };
    }
  }
}

function readReply(row: ChainRow, { message = {} }: ClaudeRecord): void {
  const blocks = blocksOf(message.content);
  row.ends = message.stop_reason !== 'tool_use' && blocks.at(-1)?.type === 'text';
  // The client's own notices, such as a failed request, are stored as replies.
  if (message.model === '<synthetic>') return;
  const count = (name: string): number => Number(message.usage?.[`${name}_tokens`]) || 0;
  const input = count('input') + count('cache_creation_input') + count('cache_read_input');
  const tokens = { input, output: count('output') };
  row.reply = { id: message.id ?? row.uuid, model: asText(message.model) || undefined, tokens };
  for (const { type, text, id, name, input } of blocks) {
    if (type === 'text' && text?.trim()) row.entries.push({ kind: 'assistant', text });
    if (type === 'tool_use') {
      row.entries.push({ kind: 'tool_call', callId: String(id), tool: String(name), input });
    }
  }
}

function readInput(row: ChainRow, record: ClaudeRecord, withoutResults: boolean): void {
  const blocks = blocksOf(record.message?.content);
  const result = (callId: string, text: () => string, isError = false): void =>
    void row.entries.push({
      kind: 'tool_result',
      callId,
      text: withoutResults ? '' : text(),
      isError,
    });

  if (record.isCompactSummary) return void (row.summary = textOf(blocks));
  for (const { type, tool_use_id, content, is_error } of blocks) {
    if (type !== 'tool_result') continue;
    result(String(tool_use_id), () => textOf(blocksOf(content)), is_error === true);
    row.ends = false;
  }
  const { kind = 'human', asUser } = record.origin ?? {};
  if (record.isMeta || (kind !== 'human' && !asUser)) return;

  const text = textOf(blocks.filter((block) => !INJECTED.test(block.text ?? '')));
  if (!text.trim()) return;
  if (text.startsWith('[Request interrupted by user')) {
    row.ends = true;
  } else if (/^<bash-std(out|err)>/.test(text)) {
    result(String(row.parent), () => inside(text, 'bash-stdout') + inside(text, 'bash-stderr'));
    row.ends = true;
  } else if (text.startsWith('<bash-input>')) {
    const command = inside(text, 'bash-input');
    row.typed = 'prompt';
    row.entries.push(
      { kind: 'user', text: `!${command}` },
      { kind: 'tool_call', callId: row.uuid, tool: 'Bash', input: { command } },
    );
  } else if (/^<command-(name|message)>/.test(text)) {
    const line = `${inside(text, 'command-name')} ${inside(text, 'command-args')}`;
    row.typed = 'command';
    row.entries.push({ kind: 'user', text: line.trim() });
  } else {
    // Words beside a tool's result answer that tool's dialog.
    if (row.entries.length === 0) row.typed = 'prompt';
    row.entries.push({ kind: 'user', text });
  }
}

const blocksOf = (content: Content | undefined): Block[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);

function textOf(blocks: Block[]): string {
  return blocks
    .map(({ type, text = '' }) => {
      if (type === 'image' || type === 'document') return ATTACHMENT;
      return text.includes('<system-reminder>') ? text.replace(REMINDER, '') : text;
    })
    .filter(Boolean)
    .join('\n');
}

function inside(text: string, tag: string): string {
  const [start, end] = [text.indexOf(`<${tag}>`), text.lastIndexOf(`</${tag}>`)];
  return start < 0 || end < 0 ? '' : text.slice(start + tag.length + 2, end);
}
