import { randomUUID } from 'node:crypto';
import { logIn, rolloutIn } from '../support.ts';

/** Has a Claude Code transcript call a tool. `more` goes into the record of its result. */
export function use(log, name, input, { text = 'ok', is_error, ...more } = {}) {
  const id = randomUUID();
  log.reply({ type: 'tool_use', id, name, input });
  log.user([{ type: 'tool_result', tool_use_id: id, content: text, is_error }], more);
}

/** Saves a Claude Code conversation of one turn with these calls, made at `time`. Gives `{ id, path, log }`. */
export function worked(box, calls, { prompt = 'Do the work', time, ...options } = {}) {
  const log = logIn(box, options);
  log.user(prompt);
  for (const call of calls) use(log, ...call);
  log.reply('Finished.');
  if (time) for (const record of log.records) record.timestamp = time;
  return { ...log.save(), log };
}

export const wrote = (file_path, content) => [
  'Write',
  { file_path, content },
  { text: 'File created successfully' },
];
export const edited = (file_path, old_string, new_string, result) => [
  'Edit',
  { file_path, old_string, new_string },
  result,
];
export const ran = (command, result) => ['Bash', { command }, result];

/** Saves a Codex thread of one turn with one call. */
export function codexCalled(box, name, input, options) {
  const log = rolloutIn(box, options);
  log.turn('Do the work', () => {
    const isText = typeof input === 'string';
    const type = isText ? 'custom_tool_call' : 'function_call';
    log.item({
      type,
      name,
      call_id: 'a',
      ...(isText ? { input } : { arguments: JSON.stringify(input) }),
    });
    log.item({ type: `${type}_output`, call_id: 'a', output: 'Success.' });
  });
  return log.save();
}

export const adding = (path, line) =>
  `*** Begin Patch\n*** Update File: ${path}\n@@\n+${line}\n*** End Patch`;

/** Each line of a target that has an author, as `{ line: 'id evidence' }`. */
export async function authors(box, target, { cwd, flags = [] } = {}) {
  const hits = await box.json(['why', target, ...flags], cwd && { cwd });
  return Object.fromEntries(
    hits.flatMap(({ id, lines }) =>
      lines.flatMap(({ start, end, evidence }) =>
        Array.from({ length: end - start + 1 }, (_, at) => [start + at, `${id} ${evidence}`]),
      ),
    ),
  );
}

/** What `authors` gives where each of these wrote a line, in order. Null is for a line with none. */
export const inOrder = (...each) =>
  Object.fromEntries(
    each.flatMap((author, at) => (author ? [[at + 1, `${author[0].id} ${author[1]}`]] : [])),
  );
