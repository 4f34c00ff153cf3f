import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Entry, Provider } from '../../conversation/model.ts';
import { ForkmuxError, messageOf } from '../../system/errors.ts';
import { parseJson } from '../../system/files.ts';
import { folderFrom } from '../../system/paths.ts';
import type { FrontEnd, Thread } from '../agent.ts';
import { asText } from '../jsonl/scan.ts';

export const t3: FrontEnd = { title: 'T3 Code', threads: t3Threads, messages: t3Messages };

type Row = Record<string, string | null>;

const PROVIDER_OF = new Map<unknown, Provider>([
  ['claudeAgent', 'claude'],
  ['codex', 'codex'],
]);

/** Newest first: an upgrade leaves the older file behind, stale. */
const STORES = [
  {
    file: 'statev2.sqlite',
    table: 'orchestration_v2_projection_threads',
    threads: `
      SELECT t.*, r.provider AS driver, r.payload_json AS native, p.workspace_root
      FROM orchestration_v2_projection_threads t
      LEFT JOIN orchestration_v2_projection_provider_threads r
        ON r.provider_thread_id = t.active_provider_thread_id`,
    messages: `
      SELECT role, json_extract(payload_json, '$.text') AS text
      FROM orchestration_v2_projection_messages WHERE NOT streaming`,
  },
  {
    file: 'state.sqlite',
    table: 'projection_threads',
    threads: `
      SELECT t.*, r.provider_name AS driver, r.resume_cursor_json AS native, p.workspace_root
      FROM projection_threads t
      LEFT JOIN provider_session_runtime r ON r.thread_id = t.thread_id`,
    messages: 'SELECT role, text FROM projection_thread_messages WHERE NOT is_streaming',
  },
];

/** SQLite is loaded only where T3 Code has a store. */
async function t3Threads(prefix: string): Promise<Thread[]> {
  const rows = await query(
    ({ threads }) => `${threads}
      LEFT JOIN projection_projects p ON p.project_id = t.project_id
      WHERE t.deleted_at IS NULL AND instr(lower(t.thread_id), lower(?)) = 1`,
    prefix,
  );
  return rows.map(threadOf);
}

async function t3Messages(id: string): Promise<Entry[]> {
  const rows = await query(
    ({ messages }) => `${messages}
      AND thread_id = ? ORDER BY created_at, rowid`,
    id,
  );
  return rows.flatMap(({ role, text }) =>
    (role === 'user' || role === 'assistant') && text ? { kind: role, text } : [],
  );
}

async function query(
  sql: (store: (typeof STORES)[number]) => string,
  value: string,
): Promise<Row[]> {
  for (const store of STORES) {
    const path = join(folderFrom('T3CODE_HOME', '.t3'), 'userdata', store.file);
    if (!existsSync(path)) continue;
    const { DatabaseSync } = await import('@photostructure/sqlite');
    let database;
    try {
      database = new DatabaseSync(path, { readOnly: true, timeout: 2000 });
      if (!database.prepare('SELECT 1 FROM sqlite_master WHERE name = ?').get(store.table))
        continue;
      return database.prepare(sql(store)).all(value) as Row[];
    } catch (cause) {
      throw new ForkmuxError(
        'unreadable',
        `Cannot read T3 Code's database ${path}: ${messageOf(cause)}. Give the Claude Code or Codex id instead.`,
        { cause },
      );
    } finally {
      database?.close();
    }
  }
  return [];
}

function threadOf(row: Row): Thread {
  const json = <T>(text: string | null | undefined): Partial<T> => parseJson(text ?? '') ?? {};
  const thread = json<{ worktreePath: string; modelSelection: { model?: string } }>(
    row.payload_json,
  );
  const { nativeThreadRef, resume, sessionId, threadId } = json<
    Record<'resume' | 'sessionId' | 'threadId', string> & {
      nativeThreadRef: { driver?: string; nativeId?: string } | null;
    }
  >(row.native);
  const selection = thread.modelSelection ?? json<{ model: string }>(row.model_selection_json);
  // The column may hold the name that the user gave to one account of the agent.
  const driver = asText(nativeThreadRef?.driver ?? row.driver ?? row.default_provider);
  const provider = PROVIDER_OF.get(driver);
  // In a Claude cursor, `threadId` is T3 Code's own id.
  const cursorId = provider === 'codex' ? threadId : (resume ?? sessionId);
  return {
    id: String(row.thread_id),
    title: asText(row.title),
    cwd: asText(thread.worktreePath ?? row.worktree_path ?? row.workspace_root),
    model: asText(selection.model ?? row.model),
    driver,
    provider,
    nativeId: asText(nativeThreadRef?.nativeId ?? cursorId),
  };
}
