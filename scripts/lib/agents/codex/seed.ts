import { appendFileSync, existsSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Point, Transcript } from '../../conversation/model.ts';
import { codeOf } from '../../system/errors.ts';
import { makeFolder, parseJson, sizeOf } from '../../system/files.ts';
import { cachePath } from '../../system/paths.ts';
import type { Agent, Seed } from '../agent.ts';
import { scanRecords } from '../jsonl/scan.ts';
import { linesFromEnd } from '../jsonl/tail.ts';
import { codexHome } from './files.ts';
import { type CodexItem, entryOf } from './items.ts';
import { settingsOf } from './launch.ts';
import { lineageOf } from './lineage.ts';
import { without } from './options.ts';
import type { CodexLaunch } from './permissions.ts';
import { providerOf } from './provider.ts';
import { type Call, type Server, withServer } from './server.ts';

interface Forked {
  thread: { id: string; path: string };
  model: string;
  reasoningEffort: string | null;
}

interface Line {
  type?: string;
  ordinal?: number;
  payload?: CodexItem & { turn_id?: string };
}

/** Where Codex is to end a fork's history. With neither, at the end. */
type Bound = { lastTurnId?: string; beforeTurnId?: string };

/**
 * Has Codex fork the thread before any pane opens. Its answer names the new thread, so forks that
 * start together cannot be mixed up, and nothing that the parent says later is in it.
 */
export async function seed(fork: Seed): ReturnType<Agent['seed']> {
  const { history, name, env, program } = fork;
  const launch: CodexLaunch = fork.launch;
  // The server takes no profile, which may be where these are defined.
  const options = without(
    settingsOf(launch, fork.cwd),
    (flag, value) => flag !== '--config' || /^(model_provider|default_permissions)=/.test(value!),
  );
  const server: Server = { program, options, env };
  const bytes = history && sizeOf(history.path);

  const { id, path } = await withServer(server, async (call) => {
    const { thread, model, reasoningEffort } = await forkThread(call, fork);
    const threadId = thread.id;
    if (name) await call('thread/name/set', { threadId, name });
    // No flag starts a client in plan mode, but a thread remembers it.
    if (launch.plan) {
      const settings = { model, reasoning_effort: reasoningEffort, developer_instructions: null };
      const collaborationMode = { mode: 'plan', settings };
      await call('thread/settings/update', { threadId, collaborationMode });
    }
    return thread;
  });
  const base = (await lineageOf(path)).parts.at(-2);
  const isInParent = base && history && realpathSync(base.path) === realpathSync(history.path);
  return {
    id,
    point: bytes === undefined ? undefined : { bytes: isInParent ? base.bytes! : bytes },
    undo: () => withServer(server, (call) => call('thread/delete', { threadId: id })),
  };
}

async function forkThread(call: Call, fork: Seed): Promise<Forked> {
  const { id, cwd, history, point, launch } = fork;
  const from = (source: object): Promise<Forked> =>
    call('thread/fork', {
      threadId: history?.id ?? id,
      cwd,
      ...providerOf(launch),
      model: launch.model,
      sandbox: launch.permissionMode,
      excludeTurns: true,
      deferGoalContinuation: true,
      ...source,
    });

  const bound = history && isInCodex(history) && (await boundOf(history, point));
  if (bound) {
    // Codex no longer knows a turn that was since taken back, though its records are still there.
    const forked = await from(bound).catch((error: unknown) => {
      if (codeOf(error) !== 'codex_refused') throw error;
    });
    if (forked) return forked;
  }
  const path = join(makeFolder(cachePath('launch')), `${id}.jsonl`);
  try {
    await writeWhole(fork, path);
    return await from({ path });
  } finally {
    rmSync(path, { force: true });
  }
}

function isInCodex({ path }: Transcript): boolean {
  const folder = join(codexHome(), 'sessions');
  return existsSync(folder) && realpathSync(path).startsWith(`${realpathSync(folder)}/`);
}

/** Undefined for a point that is not between two of Codex's turns. */
async function boundOf({ path }: Transcript, point: Point | undefined): Promise<Bound | undefined> {
  let bound: Bound | undefined;
  const follow = ({ type, payload = {} }: Line): void => {
    const id = payload.turn_id;
    // A hook runs in a turn that has begun, but has no prompt yet.
    if (/^(task|turn)_started$/.test(payload.type ?? '')) bound = { beforeTurnId: id };
    else if (/^(task|turn)_(complete|aborted)$/.test(payload.type ?? ''))
      bound = { lastTurnId: id };
    else if (type === 'response_item' && entryOf(payload, true)) bound = undefined;
  };
  if (point) {
    const last = (await lineageOf(path, point)).parts.at(-1)!;
    await scanRecords(last.path, last.bytes, follow);
    return bound?.lastTurnId || bound?.beforeTurnId ? bound : undefined;
  }
  const lines: string[] = [];
  for (const line of path.endsWith('.jsonl') ? linesFromEnd(path, 2_000_000) : []) {
    if (lines.unshift(line) > 50 || line.includes('"type":"task_started"')) break;
  }
  for (const line of lines) follow(parseJson<Line>(line) ?? {});
  return bound?.beforeTurnId ? bound : {};
}

/** Writes a history as one rollout that needs no other, which Codex forks by copying. */
async function writeWhole({ id, cwd, history, point }: Seed, path: string): Promise<void> {
  const timestamp = new Date().toISOString();
  const payload = { id: history?.id ?? id, timestamp, cwd, originator: 'forkmux', cli_version: '' };
  const opening = { timestamp, type: 'session_meta', payload: { ...payload, source: 'cli' } };
  writeFileSync(path, `${JSON.stringify(opening)}\n`, { mode: 0o600 });
  for (const part of history ? (await lineageOf(history.path, point)).parts : []) {
    await scanRecords<Line>(part.path, part.bytes, (record) => {
      if (record.type === 'session_meta') return;
      appendFileSync(path, `${JSON.stringify({ ...record, ordinal: undefined })}\n`);
    });
  }
}
