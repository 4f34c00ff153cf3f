import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { Readable } from 'node:stream';
import { bestEffort, ForkmuxError } from '../system/errors.ts';
import { filesUnder } from '../system/files.ts';
import { dataPath, isWithin } from '../system/paths.ts';
import { oneLine } from '../system/text.ts';

/** Where git runs: a folder, or one with variables and settings that aim git elsewhere. */
export type GitPlace = string | { cwd: string; env?: Variables; settings?: string[] };

type Variables = Record<string, string | undefined>;

export interface GitOptions {
  /** Paths for standard input, where the step was given `-z --stdin`. */
  paths?: string[];
  input?: string | Buffer;
  /** An index file to use in place of the user's. */
  index?: string;
  env?: Variables;
  /** For the files that it checks out. */
  umask?: number;
  /** With the user's hooks, settings and language. */
  asUser?: boolean;
}

/** Settings of the user's that would run their programs, or make a step fail or skip files. */
const OVERRIDES = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=',
  'core.splitIndex=false',
  'core.ignoreStat=false',
  'core.safecrlf=false',
  'core.quotePath=false',
  'submodule.recurse=false',
];

/** Set where a git hook or alias started us. They would aim every step at that repository. */
const REDIRECTS =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|\w*OBJECT_DIRECTOR\w+|\w+_PATHSPECS)$/;

const DISK_FULL = /No space left on device|Out of diskspace/;

/** Runs git and gives its output, less the last line break. */
export async function git(place: GitPlace, args: string[], options?: GitOptions): Promise<string> {
  const outcome = await tryGit(place, args, options);
  if (outcome.status !== 0) throw gitFailure(place, args, outcome);
  return outcome.output;
}

export interface Outcome {
  /** 127 where git is not installed. */
  status: number | null;
  output: string;
  errors: string;
}

export async function tryGit(
  place: GitPlace,
  args: string[],
  options?: GitOptions,
): Promise<Outcome> {
  const { stdout, ended } = startGit(place, args, options);
  const chunks: Buffer[] = [];
  stdout.on('data', (chunk: Buffer) => chunks.push(chunk));
  return { ...(await ended), output: Buffer.concat(chunks).toString().replace(/\n$/, '') };
}

/**
 * For output that is not text, or too large to hold. A checkpoint or a sync is made of many short
 * steps, and starting each through zx would put both over their targets.
 */
export function startGit(
  place: GitPlace,
  args: string[],
  {
    paths,
    input = paths?.map((path) => `${path}\0`).join(''),
    index,
    env,
    umask,
    asUser,
  }: GitOptions = {},
): { stdout: Readable; ended: Promise<Omit<Outcome, 'output'>> } {
  const { cwd, settings = [], env: aim } = typeof place === 'string' ? { cwd: place } : place;
  const flags = [...(asUser ? [] : OVERRIDES), ...settings].flatMap((setting) => ['-c', setting]);
  const usual = umask === undefined ? undefined : process.umask(umask);
  const child = spawn('git', ['-C', cwd, ...flags, ...args], {
    cwd: '/',
    stdio: [input?.length ? 'pipe' : 'ignore', 'pipe', 'pipe'],
    env: {
      ...gitFreeEnvironment(),
      ...(!asUser && { LC_ALL: 'C' }),
      GIT_INDEX_FILE: index,
      ...aim,
      ...env,
    },
  });
  if (usual !== undefined) process.umask(usual);
  // Where git ends before it has read its input, its own message says why.
  child.stdin?.on('error', () => {}).end(input);
  let errors = '';
  child.stderr!.setEncoding('utf8').on('data', (text: string) => (errors += text));
  const ended = new Promise<Omit<Outcome, 'output'>>((resolve) => {
    child.on('error', ({ message }) => resolve({ status: 127, errors: message }));
    child.on('close', (status) => {
      if (DISK_FULL.test(errors)) bestEffort(() => removeHalfWritten(aim));
      resolve({ status, errors });
    });
  });
  return { stdout: child.stdout!, ended };
}

/** git leaves the objects that it could not finish, so each new try would take up what room was freed. */
function removeHalfWritten({ GIT_DIR = '/', GIT_OBJECT_DIRECTORY }: Variables = {}): void {
  const objects = GIT_OBJECT_DIRECTORY ?? join(GIT_DIR, 'objects');
  if (!isWithin(dataPath('shadows'), objects)) return;
  for (const path of filesUnder(objects, ''))
    if (basename(path).startsWith('tmp_')) rmSync(join(objects, path), { force: true });
}

/** For steps that need no working folder, and must work once it is gone. */
export const tryInGitFolder = (
  common: string,
  args: string[],
  options?: GitOptions,
): Promise<Outcome> => tryGit(common, ['--git-dir=.', ...args], options);

export function gitFailure(
  place: GitPlace,
  args: string[],
  { errors }: Pick<Outcome, 'errors'>,
): ForkmuxError {
  const step = args.find((word) => /^[a-z][a-z-]+$/.test(word));
  const failure = `git ${step} failed in ${typeof place === 'string' ? place : place.cwd}: ${oneLine(errors, 600)}`;
  return DISK_FULL.test(errors)
    ? new ForkmuxError('ENOSPC', failure)
    : new ForkmuxError('git_failed', `${failure} Put that right, then try again.`);
}

export const gitFreeEnvironment = (env = process.env): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !REDIRECTS.test(name)));

/** The fields of `-z` output. */
export const fields = (output: string): string[] => output.split('\0').filter(Boolean);

/** Lends the path of a file that does not exist yet, such as an index. */
export async function withScratchFile<T>(work: (path: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'forkmux-'));
  try {
    return await work(join(folder, 'scratch'));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
