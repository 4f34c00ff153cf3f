import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ForkmuxError } from '../system/errors.ts';
import { shell } from '../system/shell.ts';
import { oneLine } from '../system/text.ts';

export interface GitOptions {
  /** Paths for standard input, where the step was given `-z --stdin`. */
  paths?: string[];
  /** An index file to use in place of the user's. */
  index?: string;
  env?: Record<string, string>;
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
].flatMap((setting) => ['-c', setting]);

/** Set where a git hook or alias started us. They would aim every step at that repository. */
const REDIRECTS = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|\w+_PATHSPECS)$/;

/** Runs git in `cwd` and gives its output, less the last line break. */
export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  const outcome = await tryGit(cwd, args, options);
  if (outcome.status !== 0) throw gitFailure(cwd, args, outcome);
  return outcome.output;
}

export interface Outcome {
  status: number | null;
  output: string;
  errors: string;
}

export async function tryGit(
  cwd: string,
  args: string[],
  { paths, index, env }: GitOptions = {},
): Promise<Outcome> {
  // zx decodes each chunk by itself, which would break a character that spans two.
  const store = { stdout: [] as Buffer[], stderr: [] as Buffer[], stdall: [] as Buffer[] };
  const input = paths?.map((path) => `${path}\0`).join('');
  const running = shell({
    cwd: '/',
    store,
    input,
    stdio: [input ? 'pipe' : 'ignore', 'pipe', 'pipe'],
    env: { ...gitFreeEnvironment(), LC_ALL: 'C', GIT_INDEX_FILE: index, ...env },
  })`exec git -C ${cwd} ${OVERRIDES} ${args}`;
  // Where git ends before it has read its input, its own message says why.
  running.child?.stdin?.on('error', () => {});
  const { exitCode } = await running;
  return {
    status: exitCode,
    output: Buffer.concat(store.stdout).toString().replace(/\n$/, ''),
    errors: Buffer.concat(store.stderr).toString(),
  };
}

/** For steps that need no working folder, and must work once it is gone. */
export const tryInGitFolder = (
  common: string,
  args: string[],
  options?: GitOptions,
): Promise<Outcome> => tryGit(common, ['--git-dir=.', ...args], options);

export function gitFailure(cwd: string, args: string[], { errors }: Outcome): ForkmuxError {
  const step = args.find((word) => /^[a-z][a-z-]+$/.test(word));
  return new ForkmuxError(
    'git_failed',
    `git ${step} failed in ${cwd}: ${oneLine(errors, 600)} Put that right, then try again.`,
  );
}

export const gitFreeEnvironment = (): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !REDIRECTS.test(name)));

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
