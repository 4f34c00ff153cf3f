import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

const timestamp = '2026-03-01T10:00:00.000Z';

export const jsonl = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

function save(provider, id, path, content) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, content);
  return { provider, id, path };
}

/** Builds a Claude Code transcript. Each record hangs on `leaf`; set that to branch. */
export function claudeLog({ id = randomUUID(), cwd = '/work/app', home = homedir() } = {}) {
  const folder = join(home, '.claude/projects', cwd.replace(/[^A-Za-z0-9]/g, '-'));
  const log = {
    records: [],
    leaf: null,
    add(fields) {
      const uuid = randomUUID();
      log.records.push({ parentUuid: log.leaf, uuid, sessionId: id, timestamp, cwd, ...fields });
      return (log.leaf = uuid);
    },
    user: (content, more) => log.add({ type: 'user', message: { role: 'user', content }, ...more }),
    reply: (block, message) =>
      log.add({
        type: 'assistant',
        message: {
          id: `msg_${randomUUID()}`,
          role: 'assistant',
          model: 'claude-test',
          content: [typeof block === 'string' ? { type: 'text', text: block } : block],
          stop_reason: typeof block === 'string' ? 'end_turn' : 'tool_use',
          ...message,
        },
      }),
    call: (id, input = {}) => log.reply({ type: 'tool_use', id, name: 'Bash', input }),
    result: (tool_use_id, content) => log.user([{ type: 'tool_result', tool_use_id, content }]),
    turn: (prompt, answer = `re ${prompt}`) => (log.user(prompt), log.reply(answer)),
    save: (content = jsonl(log.records)) =>
      save('claude', id, join(folder, `${id}.jsonl`), content),
  };
  return log;
}

/** Builds a Codex rollout. */
export function codexLog({
  id = randomUUID(),
  cwd = '/work/app',
  home = homedir(),
  meta = {},
} = {}) {
  const log = {
    records: [],
    add: (type, payload) => log.records.push({ timestamp, type, payload }),
    event: (type, more) => log.add('event_msg', { type, ...more }),
    item: (payload) => log.add('response_item', payload),
    say: (role, text, more) => {
      const type = role === 'assistant' ? 'output_text' : 'input_text';
      log.item({ type: 'message', role, content: [{ type, text }], ...more });
    },
    turn(prompt, work = () => {}, answer = `re ${prompt}`) {
      const turn_id = randomUUID();
      log.event('task_started', { turn_id });
      log.add('turn_context', { cwd, model: 'gpt-test' });
      log.say('user', prompt);
      log.event('user_message', { message: prompt });
      work();
      log.say('assistant', answer);
      log.event('task_complete', { turn_id });
    },
    save({ folder = 'sessions/2026/03/01', ending = '.jsonl', pack = (text) => text } = {}) {
      const path = join(home, '.codex', folder, `rollout-2026-03-01T10-00-00-${id}${ending}`);
      return save('codex', id, path, pack(jsonl(log.records)));
    },
  };
  log.add('session_meta', {
    id,
    timestamp,
    cwd,
    originator: 'test',
    cli_version: '0.1.0',
    ...meta,
  });
  return log;
}

/** Each turn's entries in short: a text, or `call ID`. */
export const outline = ({ turns }) =>
  turns.map(({ entries }) => entries.map((entry) => entry.text ?? `call ${entry.callId}`));

/** Made up, in the shape that secret scanners know. */
export const TOKEN = ['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_');
