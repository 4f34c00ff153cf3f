import { join } from 'node:path';
import { installModel } from '../../support/embedding.ts';
import { claudeLog } from '../../support/records.ts';

const TALKS = {
  socket: [
    'The websocket test fails at random on CI, about one run in five.',
    'The client connects before the server is listening. I made the test wait for the open event.',
  ],
  database: [
    'The database connection pool is exhausted under heavy load.',
    'A transaction never released its Postgres connection. I now release it in a finally block.',
  ],
  login: [
    'Users are logged out after an hour because the JWT expires.',
    'I added a refresh token, so the authentication session is renewed silently.',
  ],
  style: [
    'Make the navigation bar dark blue with a bigger font.',
    'I changed the background colour and the font size in the stylesheet.',
  ],
};

/** Writes four conversations on different things, and gives their ids by topic. */
export function writeTalks(box) {
  return Object.fromEntries(
    Object.entries(TALKS).map(([topic, turn]) => [topic, writeTalk(box, turn)]),
  );
}

export function writeTalk(box, ...turns) {
  const log = claudeLog({ home: box.home });
  for (const turn of turns) log.turn(...turn);
  return log.save().id;
}

/** The same, indexed with the real model. */
export async function embeddedTalks(box) {
  await installModel(box);
  const ids = writeTalks(box);
  await box.json(['index', '--all']);
  return ids;
}

/** It has no word in common with the conversation on `login`. */
export const REWORDED = 'sign-in credentials time limit';

export async function search(box, query, { args = [], ...options } = {}) {
  const { stdout, stderr, exitCode } = await box.run(['detect', query, '--json', ...args], options);
  if (exitCode !== 0) throw new Error(stdout + stderr);
  return { ids: JSON.parse(stdout).map(({ id }) => id), notes: stderr };
}

export const indexFolder = (box) => join(box.home, '.cache/forkmux/index/v2');

/** Variables under which forkmux cannot find these packages, as when npm has skipped them. */
export function without(box, ...packages) {
  const preload = box.write(
    `${box.base}/without.cjs`,
    `const Module = require('module');
     const resolve = Module._resolveFilename;
     const isAbsent = (name) => name.split('/').some((part) => ${JSON.stringify(packages)}.includes(part));
     Module._resolveFilename = (name, ...rest) =>
       resolve.call(Module, isAbsent(name) ? name + '-absent' : name, ...rest);`,
  );
  return { NODE_OPTIONS: `--require ${preload}` };
}
