/** An agent's name in `agents/registry.ts`. */
export type Provider = string;

/** A conversation and the file that holds its history. */
export interface Transcript {
  provider: Provider;
  id: string;
  path: string;
}

/** One public record. Injected context, system text and hidden reasoning are never entries. */
export type Entry = { kind: 'user' | 'assistant'; text: string } | ToolCall | ToolResult;

export interface ToolCall {
  kind: 'tool_call';
  callId: string;
  tool: string;
  input: unknown;
  /** With `detailed`: when and where it ran, and whether that was before this fork was made. */
  detail?: { at: string; cwd: string | undefined; isInherited: boolean };
}

export interface ToolResult {
  kind: 'tool_result';
  callId: string;
  text: string;
  isError: boolean;
  /** With `detailed`: when it came, and the hunks that the client says were applied. */
  detail?: { at: string; hunks?: string[][] };
}

/** A prompt and all that answered it. */
export interface Turn {
  /** From 1, along the branch that the conversation is on: rewound turns are not counted. */
  number: number;
  /** The same in every fork that shares this turn. */
  id: string;
  /** ISO 8601. */
  timestamp: string;
  /** When its last record was written: ISO 8601. */
  endedAt?: string;
  /** Empty where the history starts in the middle of a turn. */
  prompt: string;
  /** In order, starting with the prompt. */
  entries: Entry[];
  /** Whether the reply has ended. */
  complete: boolean;
  tokens: { input: number; output: number };
  /** Where a fork from this turn ends its history. */
  end: Point;
  /** With `detailed`, where a later reading can start, if it can start with this turn. */
  start?: Mark;
}

/** An offset in a conversation's own file, and the number of lines that were skipped before it. */
export interface Mark {
  bytes: number;
  skipped: number;
}

/** A place in a transcript, as plain data that can be stored. */
export interface Point {
  /** The history is the file's first `bytes` bytes. */
  bytes: number;
  /** The file, where it is not the conversation's own: a Codex fork's history is its parent's. */
  path?: string;
}

export interface Conversation extends Transcript {
  cwd: string | undefined;
  title: string | undefined;
  model: string | undefined;
  /** ISO 8601. */
  createdAt: string | undefined;
  updatedAt: string | undefined;
  /** The conversation that the transcript itself names as its origin. */
  forkedFrom: string | undefined;
  turns: Turn[];
  /** Each summary that replaced, in the model's context, the turns up to `afterTurn`. */
  compactions: { afterTurn: number; summary: string }[];
  /** False where the start of the history is missing. */
  whole: boolean;
  /** The transcripts of its subagents. */
  subagents: string[];
  /** Codex keeps a subagent as a thread of its own, which names the conversation that ran it. */
  subagentOf?: string;
  /** The other files that hold the start of a Codex history, oldest first. */
  inherited?: Required<Point>[];
  skippedLines: number;
  /** The git branch, and the address of the repository's remote, that the client last noted. */
  branch?: string;
  remote?: string;
  /** What its reader must remember in order to `resume`, as plain data. */
  memo?: object;
}

/** What the start of a transcript tells. */
export interface Header extends Pick<
  Conversation,
  keyof Transcript | 'cwd' | 'model' | 'createdAt' | 'forkedFrom' | 'subagentOf'
> {
  firstPrompt: string | undefined;
}

export interface ReadOptions {
  /** Reads the conversation as it was at that point. */
  upTo?: Point;
  /** Leaves tool results empty. They are most of a conversation's size. */
  withoutResults?: boolean;
  /** Stops at the first reply. */
  openingOnly?: boolean;
  /** Adds what only the index needs. */
  detailed?: boolean;
  /**
   * Reads a plain file that has only grown from this turn on. If what was added reaches further
   * back, as a rewind does, the turns that are given do not start with it.
   */
  resume?: { id: string; start: Mark; memo: object };
}

/** Stands for an image or other attachment in an entry's text. */
export const ATTACHMENT = '[attachment]';

export function emptyConversation({ provider, id, path }: Transcript): Conversation {
  return {
    provider,
    id,
    path,
    cwd: undefined,
    title: undefined,
    model: undefined,
    createdAt: undefined,
    updatedAt: undefined,
    forkedFrom: undefined,
    turns: [],
    compactions: [],
    whole: true,
    subagents: [],
    skippedLines: 0,
  };
}

/** Adds a turn, still without entries, and so ends the one before. */
export function startTurn(
  turns: Turn[],
  start: Pick<Turn, 'id' | 'timestamp' | 'prompt' | 'end' | 'start'>,
): Turn {
  const previous = turns.at(-1);
  if (previous) previous.complete = true;
  const tokens = { input: 0, output: 0 };
  const turn = { number: turns.length + 1, ...start, entries: [], complete: false, tokens };
  turns.push(turn);
  return turn;
}

/** The reply that ended a turn. */
export function conclusionOf({ entries }: Turn): string {
  const last = entries.findLast(({ kind }) => kind === 'assistant');
  return last?.kind === 'assistant' ? last.text : '';
}
