import { bestEffort } from '../../system/errors.ts';
import { readTree } from '../../tree/file.ts';
import { lineage, type Tree } from '../../tree/tree.ts';
import type { Index } from '../store/database.ts';
import { lineToken } from './text.ts';

/** A tool call, and the turn that it counts for. */
export interface Deed {
  conversation: number;
  turn: number;
  /** It was a subagent's if this is not 0. */
  part: number;
  call: string;
  at: number;
  reason: string;
}

export interface StoredEdit extends Deed {
  id: number;
  /** Empty where a shell chose the files. */
  path: string;
  project: string | null;
  file: string | null;
  tool: 'edit' | 'shell';
  blind: number;
  text: string;
  /** These two are JSON, which few edits need parsed. */
  lengths: string;
  removed: string;
}

export interface StoredCommit extends Deed {
  until: number;
  hash: string | null;
}

export interface StoredRun extends Deed {
  until: number;
  folder: string;
  copies: number;
}

const DEED = ['conversation', 'turn', 'part', 'call', 'at', 'reason'];
const EDIT = [
  ...DEED,
  'id',
  'path',
  'project',
  'file',
  'tool',
  'blind',
  'text',
  'lengths',
  'removed',
];
/** A query for a few lines has SQLite pick the edits that hold one. */
const FEW = 12;
/** Bounds the search for the commands that were running at a time. */
const LONGEST_RUN_MS = 86_400_000;

/** What the index knows of edits and commits. A call that several forks hold is only its maker's. */
export class Records {
  readonly #named = new Map<string, StoredEdit[]>();
  readonly #seniority = new Map<number, string>();
  #tree?: Tree;

  constructor(private readonly index: Index) {}

  /** The edits to files of these names. With `texts`, those that have none of them may be left out. */
  editsNamed(names: string[], texts?: string[]): StoredEdit[] {
    const wanted = texts && texts.length <= FEW ? texts : [];
    const key = JSON.stringify([names, wanted]);
    const having = wanted.map(() => 'instr(text, ?)').join(' OR ') || '1';
    const condition = `name IN (SELECT value FROM json_each(?)) AND (${having})`;
    if (!this.#named.has(key))
      this.#named.set(
        key,
        this.#select('edits', EDIT, condition, JSON.stringify(names), ...wanted),
      );
    return this.#named.get(key)!;
  }

  /** The edits to files of these names, or to unknown files, that may have put some text for other text in a line. */
  replacementsNamed(names: string[]): StoredEdit[] {
    const key = JSON.stringify(names);
    const condition = `name IN (SELECT value FROM json_each(?)) AND removed != '[]' AND length(text) < 500`;
    if (!this.#named.has(key))
      this.#named.set(key, this.#select('edits', EDIT, condition, JSON.stringify([...names, ''])));
    return this.#named.get(key)!;
  }

  /** The edits, to any file, that added one of these squeezed lines. */
  editsAdding(lines: string[]): StoredEdit[] {
    if (lines.length === 0) return [];
    const condition = 'id IN (SELECT rowid FROM lines WHERE lines MATCH ?)';
    return this.#select(
      'edits',
      EDIT,
      condition,
      lines.map((line) => `"${lineToken(line)}"`).join(' OR '),
    );
  }

  /** For each of these squeezed lines, the edits that added it, without their text. */
  writersOf(lines: string[]): Omit<StoredEdit, 'text' | 'lengths' | 'removed'>[][] {
    const pairs = this.index.json<[number, number][]>(
      `SELECT json_group_array(json_array(key, lines.rowid)) FROM json_each(?) JOIN lines ON lines MATCH value`,
      JSON.stringify(lines.map((line) => `"${lineToken(line)}"`)),
    );
    const ids = JSON.stringify([...new Set(pairs.map(([, id]) => id))]);
    const edits = this.#select<StoredEdit>(
      'edits',
      EDIT.slice(0, -3),
      'id IN (SELECT value FROM json_each(?))',
      ids,
    );
    const byId = new Map(edits.map((edit) => [edit.id, edit]));
    const writers = lines.map((): StoredEdit[] => []);
    for (const [line, id] of pairs) if (byId.has(id)) writers[line]!.push(byId.get(id)!);
    return writers;
  }

  /** The commands that printed this hash, or had this squeezed subject among their arguments. */
  commitsLike(hash: string, subject: string): StoredCommit[] {
    const condition = `instr(?1, hash) = 1 OR (?2 != '' AND instr(text, ?2))`;
    return this.#select('commits', [...DEED, 'until', 'hash'], condition, hash, subject);
  }

  /** The commands of any conversation that were running at some moment between two times. */
  runsBetween(from: number, to: number): StoredRun[] {
    const columns = [...DEED, 'until', 'folder', 'copies'];
    return this.#select(
      'runs',
      columns,
      'until BETWEEN ?1 AND ?2 + ?3 AND at <= ?2',
      from,
      to,
      LONGEST_RUN_MS,
    );
  }

  /** Whether a conversation made a commit between two times. */
  hasCommitted(conversation: number, from: number, to: number): boolean {
    const sql = 'SELECT 1 FROM commits WHERE conversation = ? AND at BETWEEN ? AND ?';
    return this.index.value(sql, conversation, from, to) !== undefined;
  }

  #select<T extends Deed>(
    table: string,
    columns: string[],
    condition: string,
    ...values: (string | number)[]
  ): T[] {
    const fields = columns.map((name) => `'${name}', ${name}`).join();
    const rows = this.index.json<T[]>(
      `SELECT json_group_array(json_object(${fields})) FROM (SELECT * FROM ${table} WHERE ${condition} ORDER BY at, rowid)`,
      ...values,
    );
    const makers = new Map<string, number>();
    for (const { call, conversation } of rows) {
      const other = makers.get(call) ?? conversation;
      const isFirst = other === conversation || this.#rank(conversation) < this.#rank(other);
      if (isFirst) makers.set(call, conversation);
    }
    return rows.filter(({ call, conversation }) => makers.get(call) === conversation);
  }

  /** Sorts a parent before its forks. Older clients leave no sign in a fork of what it inherited. */
  #rank(key: number): string {
    if (!this.#seniority.has(key)) {
      const [id, age] = this.index.json<[string, string]>(
        `SELECT json_array(id, printf('%s %020.3f %09d', created_at, born, turns)) FROM conversations WHERE key = ?`,
        key,
      );
      this.#tree ??= bestEffort(readTree)?.tree ?? new Map();
      const node = this.#tree.get(id);
      const depth = node ? lineage(this.#tree, node).length : 1;
      this.#seniority.set(key, `${String(depth).padStart(6)} ${age}`);
    }
    return this.#seniority.get(key)!;
  }
}
