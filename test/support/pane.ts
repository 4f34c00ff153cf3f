import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { processes } from '../../scripts/lib/system/processes.ts';
import { until } from './poll.ts';

/** A tmux pane of a sandbox, driven as a user would. */
export function paneOf(box, id) {
  const pane = {
    id,
    screen: () => box.tmux('capture-pane', '-p', '-J', '-S', '-200', '-t', id),
    styled: () => box.tmux('capture-pane', '-p', '-e', '-t', id),
    keys: (...keys) => box.tmux('send-keys', '-t', id, ...keys),
    format: (format) => box.tmux('display-message', '-p', '-t', id, format),
    exists: async () => (await box.panes()).includes(id),
    until: (ask, what = String(ask)) =>
      until(ask, async () => `${what}\n${await pane.screen().catch(() => '(no pane)')}`),
    shows: (pattern) =>
      pane.until(async () => (await pane.screen()).match(pattern), `${pattern} on the screen`),

    /** What Claude Code says of itself in this pane: `sessionId`, `status`, `pid`, `cwd`. */
    session: () => sessionsIn(box).find((session) => paneOfSession(session) === id),
    async ready() {
      await pane.until(() => pane.session()?.status === 'idle', 'an idle Claude Code');
      await pane.shows(/❯/);
      return pane;
    },

    /** Types a line and presses Enter once the client has drawn it. */
    async type(text) {
      await pane.write(text);
      await pane.keys('Enter');
    },
    async write(text) {
      const count = async () => squeeze(await pane.screen()).split(squeeze(text).slice(-20)).length;
      const before = await count();
      await box.tmux('set-buffer', '-b', id, '--', text.replace(/;$/, '\\;'));
      await box.tmux('paste-buffer', '-p', '-d', '-b', id, '-t', id);
      await pane.until(async () => (await count()) > before, `the typed text ${text}`);
    },

    /** One whole turn of Claude Code. Returns the last request that the model got for it. */
    async ask(text) {
      const earlier = box.model.requests.length;
      const sent = () =>
        box.model.requests.slice(earlier).findLast(({ prompt }) => prompt.includes(text));
      await pane.type(text);
      await pane.until(sent, `a model request for ${text}`);
      await until(
        () => turnIsOnDisk(pane, box, text),
        async () => `the end of the turn ${text}\n${recordsOf(pane, box)}\n${await pane.screen()}`,
      );
      return sent();
    },
  };
  return pane;
}

/** What each running Claude Code of a sandbox says of itself. */
export function sessionsIn(box) {
  const folder = join(box.claudeHome, 'sessions');
  return readdirSync(folder)
    .filter((name) => name.endsWith('.json'))
    .map((name) => readIfWhole(join(folder, name)))
    .filter((session) => session && isAlive(session.pid));
}

function turnIsOnDisk(pane, box, text) {
  const session = pane.session();
  const path = session?.status === 'idle' && box.transcript(session.sessionId);
  if (!path) return false;
  const lines = readFileSync(path, 'utf8').split('\n');
  const needle = JSON.stringify(text).slice(1, -1);
  const asked = lines.findLastIndex((line) => /"type":"user"/.test(line) && line.includes(needle));
  return asked >= 0 && lines.slice(asked).some((line) => /"(end_turn|turn_duration)"/.test(line));
}

function recordsOf(pane, box) {
  const { status, sessionId } = pane.session() ?? {};
  const path = box.transcript(sessionId);
  const types = path && readFileSync(path, 'utf8').match(/(?<="type":")(user|assistant|system)/g);
  return `${status}, with on disk: ${types}`;
}

// Older clients do not name their pane.
const paneOfSession = ({ tmux, pid }) =>
  tmux?.split('.').at(-1) ?? processes.environment(pid)?.TMUX_PANE;

const squeeze = (text) => text.replace(/\s/g, '');

function readIfWhole(path) {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}

export const isAlive = (pid) => processes.info(pid) !== undefined;
