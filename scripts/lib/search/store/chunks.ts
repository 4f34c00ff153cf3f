import { createHash } from 'node:crypto';
import type { Entry, Turn } from '../../conversation/model.ts';
import { type Kind, KINDS } from './chunk-ids.ts';

export interface Chunk {
  /** The same in every fork that shares the text. */
  hash: number;
  kind: Kind;
  turn: number;
  text: string;
}

/** About 200 words. */
const SIZE = 1300;
/** Tools carry whole files. Their start says what they are, and the rest is in the project. */
const MOST_INPUT = 1500;
const MOST_OUTPUT = 240;
const MOST_FAILURE = 600;

const PIECE = new RegExp(
  `[^]{1,${SIZE}}$|[^]{${SIZE / 2},${SIZE}}(?:\\n|\\. |。)|[^]{${SIZE / 2},${SIZE}}\\s|[^]{1,${SIZE}}`,
  'gu',
);
const FAILURE =
  /(?:\bE[A-Z]{4,}\b|Error:|Exception\b|\berror[:[]|\bfatal:|\bpanic:|\bFAIL).{0,160}/g;

/** A subject in `git log`. Its words are about other work, and come again in each later conversation. */
const LISTED_COMMIT = /^(\W{0,6}(?=\d*[a-f])[\da-f]{7,40}|Date: .*\n\n) .*/gm;

export function chunksOf(
  turn: Pick<Turn, 'id' | 'number' | 'entries'>,
  isSubagent = false,
): Chunk[] {
  const texts = new Map<Kind, Set<string>>();
  const closing = turn.entries.findLast(({ kind }) => kind === 'assistant');
  for (const entry of turn.entries) {
    for (const [kind, text] of searchable(entry, entry === closing, isSubagent))
      if (text.trim()) texts.set(kind, (texts.get(kind) ?? new Set<string>()).add(text.trim()));
  }
  return [...texts].flatMap(([kind, parts]) =>
    pack(parts).map((text) => ({
      hash: hashOf(`${turn.id} ${kind}`, text),
      kind,
      turn: turn.number,
      text,
    })),
  );
}

/** What a conversation is called: its title, summary, tags and branch. */
export function labelChunks(id: string, turn: number, labels: string[]): Chunk[] {
  return pack(labels).map((text) => ({ hash: hashOf(id, text), kind: KINDS.label, turn, text }));
}

function searchable(entry: Entry, isClosing: boolean, isSubagent: boolean): [Kind, string][] {
  if (entry.kind === 'tool_call') return [[KINDS.action, stringsIn(entry.input).join('\n')]];
  if (entry.kind === 'tool_result') return gist(entry.text, entry.isError);
  if (isSubagent) return [[KINDS.action, entry.text]];
  if (entry.kind === 'user') return [[KINDS.prompt, entry.text]];
  return [[isClosing ? KINDS.closing : KINDS.reply, entry.text]];
}

function stringsIn(value: unknown, depth = 0): string[] {
  if (typeof value === 'string') return [start(value, MOST_INPUT)];
  if (typeof value !== 'object' || value === null || depth > 4) return [];
  return Object.values(value).flatMap((inner) => stringsIn(inner, depth + 1));
}

/** People remember a tool's output by what went wrong in it. */
function gist(output: string, failed: boolean): [Kind, string][] {
  const head = start(output, failed ? MOST_FAILURE : MOST_OUTPUT);
  const failures = new Set<string>();
  for (const { index, 0: text } of output.matchAll(FAILURE)) {
    if (index + text.length <= head.length) continue;
    const lead = output
      .slice(Math.max(0, index - 60), index)
      .split('\n')
      .at(-1);
    if (failures.add(lead + text).size === 5) break;
  }
  return [
    [failed ? KINDS.failure : KINDS.output, head.replace(LISTED_COMMIT, '$1')],
    [KINDS.failure, [...failures].join('\n')],
  ];
}

function start(text: string, length: number): string {
  if (text.length <= length) return text;
  const space = text.slice(0, length).lastIndexOf(' ');
  return text.slice(0, space > length / 2 ? space : length).replace(/[\ud800-\udbff]$/, '');
}

/** Joins short texts and cuts long ones. A turn that grows keeps all its chunks but the last. */
function pack(texts: Iterable<string>): string[] {
  const chunks: string[] = [];
  for (const text of texts) {
    for (const piece of text.length <= SIZE ? [text] : text.match(PIECE)!) {
      const fits = chunks.length > 0 && chunks.at(-1)!.length + piece.length < SIZE;
      chunks.push(fits ? `${chunks.pop()}\n${piece}` : piece);
    }
  }
  // SQLite ends a text at a NUL.
  return chunks.map((chunk) => chunk.replaceAll('\0', ' '));
}

export function hashOf(scope: string, text: string): number {
  const digest = createHash('sha1').update(`${scope}\n${text}`).digest();
  return digest.readUIntBE(0, 6) * 32 + (digest[6]! >> 3);
}
