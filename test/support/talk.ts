import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { filesUnder, readText } from '../../scripts/lib/system/files.ts';
import { claudeLog, jsonl } from './records.ts';
import { cli } from './sandbox.ts';

export const dataOf = (box, ...parts) => join(box.home, '.local/share/forkmux', ...parts);

/** How many bytes the files at or below a path hold. */
export const bytesIn = (path) =>
  [...filesUnder(path, '')].reduce(
    (sum, file) => sum + (fs.lstatSync(join(path, file), { throwIfNoEntry: false })?.size ?? 0),
    0,
  );

/** What waits for a conversation's model. */
export const lettersTo = (box, id) =>
  [...filesUnder(dataOf(box, 'inbox', id), '')]
    .filter((name) => name.endsWith('.txt'))
    .sort()
    .map((name) => readText(dataOf(box, 'inbox', id, name)));

/**
 * A conversation with no client, for tests that need many turns. It writes the transcript, and runs
 * the worker that the hook would start. Give `id` and `cwd` to speak for a fork.
 */
export function talk(box, { id, cwd = box.project } = {}) {
  const log = claudeLog({ id, cwd, home: box.home });
  const { id: own, path } = log.save('');
  const say = (add) => {
    add();
    log.records.at(-1).timestamp = new Date().toISOString();
    fs.appendFileSync(path, jsonl(log.records.splice(0)));
  };
  const event = (kind, { at = Date.now(), prompt = '' } = {}) =>
    box.exec(process.execPath, [cli, 'worker:checkpoint'], {
      input: jsonl([{ kind, at, provider: 'claude', id: own, cwd, prompt }]),
      reject: true,
    });

  return {
    id: own,
    from: ['--from', own],
    event,
    say: (prompt) => say(() => log.user(prompt)),
    reply: (text) => say(() => log.reply(text)),
    /** A shell command, for which `work` stands. */
    async run(command, work = () => {}) {
      const call = randomUUID();
      say(() => log.call(call, { command }));
      await work();
      say(() => log.result(call, 'ok'));
    },
    /** `work` stands for the agent's tools. With `quick`, no checkpoint is made at the prompt. */
    async turn(prompt, work = () => {}, { reply = `done: ${prompt}`, quick = false } = {}) {
      say(() => log.user(prompt));
      if (!quick) await event('prompt', { prompt });
      await work();
      say(() => log.reply(reply));
      await event('stop');
    },
  };
}
