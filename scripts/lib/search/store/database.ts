import { closeSync, existsSync, openSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import { ForkmuxError, messageOf } from '../../system/errors.ts';
import { makeFolder } from '../../system/files.ts';
import { cachePath } from '../../system/paths.ts';
import { poll } from '../../system/wait.ts';
import { damageError, diskError, isDamage, isDiskTrouble } from './errors.ts';

/** Each version has a folder of its own, so an index is never opened by another version. */
export const indexFolder = (): string => cachePath('index', 'v2');

/** An earlier version's index still has the text of every conversation, forgotten or not. */
export const discardOlderIndex = (): void =>
  rmSync(cachePath('index', 'v1'), { recursive: true, force: true });

const indexPath = (): string => join(indexFolder(), 'index.sqlite');

export const indexExists = (): boolean => existsSync(indexPath());

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS conversations (
    key INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, stamp TEXT, family INTEGER,
    family_size INTEGER, provider TEXT, origin TEXT, cwd TEXT, updated_at TEXT,
    created_at TEXT, born INTEGER, path TEXT, title TEXT, tags TEXT, topics TEXT, turns INTEGER NOT NULL DEFAULT 0,
    subagent_of TEXT, skipped_lines INTEGER NOT NULL DEFAULT 0, problem TEXT,
    project TEXT, place TEXT, remote TEXT, branch TEXT, files TEXT, outline INTEGER,
    topics_due INTEGER);
  CREATE TABLE IF NOT EXISTS readings (conversation INTEGER PRIMARY KEY, state TEXT);
  CREATE TABLE IF NOT EXISTS turns (conversation INTEGER, number INTEGER, id TEXT, at TEXT, start TEXT,
    prompt TEXT, reply TEXT, until TEXT, UNIQUE (conversation, number));
  CREATE TABLE IF NOT EXISTS edits (id INTEGER PRIMARY KEY, conversation INTEGER, part INTEGER,
    turn INTEGER, call TEXT, at INTEGER, path TEXT, name TEXT, project TEXT, file TEXT, tool TEXT,
    blind INTEGER, text TEXT, lengths TEXT, removed TEXT, reason TEXT);
  CREATE INDEX IF NOT EXISTS by_editor ON edits (conversation, part, turn, file);
  CREATE INDEX IF NOT EXISTS by_name ON edits (name, at);
  CREATE VIRTUAL TABLE IF NOT EXISTS lines USING fts5 (tokens, content='', contentless_delete=1,
    detail=none, tokenize=ascii);
  CREATE TABLE IF NOT EXISTS commits (conversation INTEGER, part INTEGER, turn INTEGER, call TEXT,
    at INTEGER, until INTEGER, hash TEXT, text TEXT, reason TEXT);
  CREATE INDEX IF NOT EXISTS by_committer ON commits (conversation, part, turn);
  CREATE TABLE IF NOT EXISTS runs (conversation INTEGER, part INTEGER, turn INTEGER, call TEXT,
    at INTEGER, until INTEGER, folder TEXT, copies INTEGER, reason TEXT);
  CREATE INDEX IF NOT EXISTS by_runner ON runs (conversation, part, turn);
  CREATE INDEX IF NOT EXISTS by_end ON runs (until);
  CREATE INDEX IF NOT EXISTS by_remote ON conversations (remote, project) WHERE remote NOT NULL;
  CREATE INDEX IF NOT EXISTS by_family ON conversations (family, family_size);
  CREATE INDEX IF NOT EXISTS by_spawner ON conversations (subagent_of) WHERE subagent_of NOT NULL;
  CREATE TABLE IF NOT EXISTS merged (family INTEGER PRIMARY KEY, now INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS chunks (id INTEGER PRIMARY KEY, hash INTEGER NOT NULL UNIQUE, text TEXT);
  CREATE TABLE IF NOT EXISTS holds (chunk INTEGER, conversation INTEGER, part INTEGER, turn INTEGER,
    PRIMARY KEY (chunk, conversation)) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS by_holder ON holds (conversation, part, turn);
  CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (text, content='', contentless_delete=1,
    tokenize="porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'");
  CREATE TABLE IF NOT EXISTS unembedded (chunk INTEGER PRIMARY KEY);
  CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY AUTOINCREMENT, chunk INTEGER, vector BLOB);
  CREATE INDEX IF NOT EXISTS by_chunk ON vectors (chunk);
  CREATE TABLE IF NOT EXISTS centres (conversation INTEGER PRIMARY KEY, outline INTEGER, vector BLOB);
  CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
  INSERT INTO words (words, rank) VALUES ('automerge', 8);
  PRAGMA user_version = 1;`;

const MAPPED = 'PRAGMA mmap_size = 1000000000';

type Value = string | number | bigint | Uint8Array | null;
type Statement = ReturnType<DatabaseSyncInstance['prepare']>;

/** The search index. It holds nothing that cannot be read again from somewhere else. */
export class Index {
  readonly #database: DatabaseSyncInstance;
  readonly #inode: number;
  readonly #statements = new Map<string, Statement>();

  constructor() {
    const path = indexPath();
    if (!existsSync(path)) {
      makeFolder(indexFolder());
      discardOlderIndex();
      // SQLite gives its other files this one's mode.
      closeSync(openSync(path, 'a', 0o600));
    }
    this.#inode = statSync(path).ino;
    try {
      this.#database = open(path);
    } catch (error) {
      if (!isDiskTrouble(error)) throw error;
      // Even a reader makes files beside the index, unless SQLite is told that it cannot change.
      this.#database = open(new URL(`${pathToFileURL(path)}?immutable=1`));
    }
  }

  exec(sql: string): void {
    this.#database.exec(sql);
  }

  run(sql: string, ...values: Value[]): void {
    this.#prepared(sql).run(...values);
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#prepared(sql).all(...values) as Row[];
  }

  /** The first column of the first row. */
  value<T>(sql: string, ...values: Value[]): T | undefined {
    const [row] = this.all<object>(sql, ...values);
    return (row && Object.values(row)[0]) ?? undefined;
  }

  /** For a query that gathers its rows as JSON, which is many times faster than row by row. */
  json<T>(sql: string, ...values: Value[]): T {
    return JSON.parse(this.value<string>(sql, ...values)!) as T;
  }

  fact(name: string): string | undefined {
    return this.value('SELECT value FROM facts WHERE name = ?', name);
  }

  setFact(name: string, value: string | undefined): void {
    this.run('REPLACE INTO facts VALUES (?, ?)', name, value ?? null);
  }

  /**
   * Runs `work` as the only writer. The system frees SQLite's lock the moment that its holder is
   * killed, which no lock file can match.
   */
  async write(work: () => Promise<void> | void): Promise<void> {
    if (await this.tryWrite(work, 120)) return;
    throw new ForkmuxError(
      'locked',
      `Another forkmux is changing ${indexPath()}. Try again shortly.`,
    );
  }

  /** As `write`, but gives false after waiting for so long. */
  async tryWrite(work: () => Promise<void> | void, seconds: number): Promise<boolean> {
    if (!(await poll(() => this.#begin(), { seconds, every: 5 }))) return false;
    try {
      await work();
      this.exec('COMMIT');
      return true;
    } finally {
      if (this.#database.isTransaction) this.exec('ROLLBACK');
    }
  }

  /** For work that touches much of the file: each page that is mapped would count as memory. */
  async unmapped<T>(work: () => Promise<T> | T): Promise<T> {
    this.exec('PRAGMA mmap_size = 0');
    try {
      return await work();
    } finally {
      this.exec(MAPPED);
    }
  }

  /** Throws as any other use would, if there is damage anywhere. */
  check(): void {
    const verdict = this.value('PRAGMA quick_check(1)');
    if (verdict !== 'ok') throw damageError(verdict);
  }

  /** False once the file has been removed or replaced, after which writing to it is in vain. */
  isCurrent(): boolean {
    return statSync(indexPath(), { throwIfNoEntry: false })?.ino === this.#inode;
  }

  /** Differs once this process or another has changed the index. */
  revision(): string {
    return `${this.value('PRAGMA data_version')} ${this.value('SELECT total_changes()')}`;
  }

  /** Runs `work` on one state of the index, whatever others write meanwhile. */
  read<T>(work: () => T): T {
    this.exec('BEGIN');
    try {
      return work();
    } finally {
      if (this.#database.isTransaction) this.exec('ROLLBACK');
    }
  }

  close(): void {
    if (this.#database.isOpen) this.#database.close();
  }

  #begin(): boolean {
    try {
      this.exec('PRAGMA busy_timeout = 0; BEGIN IMMEDIATE');
      return true;
    } catch (error) {
      if (/locked|busy/.test(messageOf(error))) return false;
      throw error;
    } finally {
      this.exec('PRAGMA busy_timeout = 5000');
    }
  }

  #prepared(sql: string): Statement {
    if (!this.#statements.has(sql)) this.#statements.set(sql, this.#database.prepare(sql));
    return this.#statements.get(sql)!;
  }
}

function open(path: string | URL): DatabaseSyncInstance {
  const database = new DatabaseSync(path, { timeout: 5000 });
  try {
    database.exec(`PRAGMA synchronous = NORMAL; ${MAPPED}`);
    if (database.prepare('PRAGMA user_version').get().user_version === 0) {
      database.exec(`PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; ${SCHEMA} COMMIT`);
    }
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Runs `work` on the index. A damaged one is thrown away, and `work` runs again on an empty one. */
export async function withIndex<T>(work: (index: Index) => Promise<T> | T): Promise<T> {
  const attempt = async (): Promise<T> => {
    const index = new Index();
    try {
      return await work(index);
    } finally {
      index.close();
    }
  };
  return attempt()
    .catch((error: unknown) => {
      if (!isDamage(error)) throw error;
      discardIndex();
      return attempt();
    })
    .catch((error: unknown) => {
      throw isDiskTrouble(error) ? diskError(error) : error;
    });
}

export const discardIndex = (): void => rmSync(indexFolder(), { recursive: true, force: true });
