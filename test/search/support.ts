import fs from 'node:fs';
import { join } from 'node:path';
import { claudeLog, codexLog } from '../support/records.ts';

export const indexFile = (box) => join(box.home, '.cache/forkmux/index/v2/index.sqlite');
export const dataFile = (box, ...parts) => join(box.home, '.local/share/forkmux', ...parts);

export const logIn = (box, options) => claudeLog({ home: box.home, cwd: box.project, ...options });
export const rolloutIn = (box, options) =>
  codexLog({ home: box.home, cwd: box.project, ...options });

/** Saves a Claude Code conversation with one turn for each prompt. Gives `{ id, path, log }`. */
export function said(box, prompts, options) {
  const log = logIn(box, options);
  for (const prompt of [prompts].flat()) log.turn(prompt, 'Done.');
  return { ...log.save(), log };
}

/** Saves a fork, which repeats its parent's records under a new id. */
export function forked(box, parent, prompts) {
  const log = logIn(box);
  log.records.push(...parent.log.records);
  log.leaf = parent.log.leaf;
  for (const prompt of prompts) log.turn(prompt, 'Done.');
  return { ...log.save(), log };
}

export const hits = (box, query, ...more) =>
  box.json(['detect', '--keyword', `--query=${query}`, ...more]);

export const found = async (...args) => (await hits(...args)).map(({ id }) => id);

/** The error of a command that should fail. */
export async function refusal(box, args) {
  const { stdout, exitCode } = await box.run([...args, '--json']);
  return { exitCode, ...JSON.parse(stdout).error };
}

export const filesUnder = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => fs.statSync(path).isFile());
