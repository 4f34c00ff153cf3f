import { join } from 'node:path';
import { ForkmuxError } from '../system/errors.ts';
import { readText } from '../system/files.ts';
import { oneLine, plural } from '../system/text.ts';
import type { Span } from './changes.ts';
import { hasObject } from './repository.ts';
import { git, gitFailure, tryGit } from './run.ts';
import { shadowOf } from './shadow/shadow.ts';

export interface Commit {
  hash: string;
  subject: string;
  /** Milliseconds since 1970. A rebase keeps the first and renews the second. */
  authoredAt: number;
  committedAt: number;
}

/** A commit's times are in whole seconds. */
export const SECOND = 1000;

/** The change that brought some lines of a file. */
export interface Origin {
  /** Absent for lines that are not committed. */
  commit?: Commit;
  /** The file's path in that commit, and the version that the commit changed. */
  path: string;
  previous?: { hash: string; path: string };
  /** For each line that was asked about, its number in that commit. */
  lines: Map<number, number>;
}

/** A file after a change, or the parts of it that a diff shows. */
export interface FileDiff {
  path: string;
  /** As in a unified diff: each starts with `+`, `-` or a space. */
  lines: string[];
}

export type LineRange = [first: number, last: number];

const env = { GIT_LITERAL_PATHSPECS: '1', GIT_OPTIONAL_LOCKS: '0' };
const DIFF = ['-p', '-M', '-w', '--no-textconv', '--no-ext-diff'];
const WHOLE = '-U99999999';
/** A command line has a limit. */
const PATHS_AT_ONCE = 500;

/** Undefined for a file of which git has no version. Without `rev`, the file is the one on disk. */
export async function blame(
  root: string,
  path: string,
  { rev, ranges = [] }: { rev?: string; ranges?: LineRange[] },
): Promise<Origin[] | undefined> {
  const args = [
    ...['blame', '--incremental', '-w', '--no-textconv', '--root'],
    ...ranges.map((range) => `-L${range.join()}`),
    ...(rev ? [rev] : []),
    ...['--', path],
  ];
  const outcome = await tryGit(root, args, { env });
  if (outcome.status === 0) return originsIn(outcome.output);
  if (/no such (path|ref)|bad revision 'HEAD'/.test(outcome.errors)) return undefined;
  const count = /has only (\d+) line/.exec(outcome.errors)?.[1];
  throw count ? noSuchLine(path, Number(count)) : gitFailure(root, args, outcome);
}

export const noSuchLine = (path: string, count: number): ForkmuxError =>
  new ForkmuxError(
    'no_line',
    `${oneLine(path)} has only ${plural(count, 'line')}. Give one of those.`,
  );

/** Undefined where the name is no commit's. `parent` is its first. */
export async function findCommit(
  root: string,
  name: string,
): Promise<(Commit & { parent?: string }) | undefined> {
  const format = '--format=%H%n%at%n%ct%n%P%n%s';
  const args = ['rev-list', '-1', format, '--end-of-options', `${name}^{commit}`, '--'];
  const { status, output } = await tryGit(root, args);
  const [, hash, authored, committed, parents = '', subject = ''] = output.split('\n');
  if (status !== 0 || !hash) return undefined;
  const times = { authoredAt: Number(authored) * 1000, committedAt: Number(committed) * 1000 };
  return { hash, subject, ...times, parent: parents.split(' ')[0] || undefined };
}

/** The whole of an origin's file, with what its change added and removed. */
export async function fileAfter(
  root: string,
  { commit, path, previous }: Origin,
): Promise<FileDiff> {
  if (!previous) {
    const text = commit
      ? await git(root, ['cat-file', 'blob', `${commit.hash}:${path}`])
      : readText(join(root, path))!;
    return { path, lines: text.split('\n').map((line) => `+${line}`) };
  }
  const versions = commit
    ? ['diff-tree', previous.hash, commit.hash]
    : ['diff-index', previous.hash];
  const args = [...versions, ...DIFF, '--text', WHOLE, '--', previous.path, path];
  const diffs = diffsIn(await git(root, args, { env }));
  return diffs.find((diff) => diff.path === path) ?? { path, lines: [] };
}

/** What a commit did to its text files. A merge has done nothing unless a parent is named. */
export async function filesChangedBy(
  root: string,
  { hash, parent }: { hash: string; parent?: string },
  whole = false,
): Promise<FileDiff[]> {
  const versions = parent ? [parent, hash] : ['--root', hash];
  return diffsIn(await git(root, ['diff-tree', ...DIFF, whole ? WHOLE : '-U0', ...versions]));
}

/** For each span of checkpoints, what it did to these files, with some lines around each change. */
export async function diffsOver(spans: Span[], paths: string[]): Promise<Map<Span, FileDiff[]>> {
  const keyOf = ([from, to]: Span): string => `${from.tree} ${to.tree}`;
  const found = new Map<string, FileDiff[]>();
  for (const common of new Set(spans.map(([from]) => from.common))) {
    const keys = new Set(spans.filter(([from]) => from.common === common).map(keyOf));
    for (let at = 0; at < paths.length; at += PATHS_AT_ONCE) {
      const args = ['diff-tree', '--stdin', ...DIFF, '--', ...paths.slice(at, at + PATHS_AT_ONCE)];
      const input = `${[...keys].join('\n')}\n`;
      // The oldest trees may be cleared out at any moment, and then there is no answer for them.
      const { output } = await tryGit(shadowOf(common), args, { input, env });
      // git repeats each pair of trees before its answer.
      const parts = `\n${output}`.split(/\n([\da-f]{40,} [\da-f]{40,})(?=\n|$)/);
      for (let key = 1; key < parts.length; key += 2)
        found.set(parts[key]!, [...(found.get(parts[key]!) ?? []), ...diffsIn(parts[key + 1]!)]);
    }
  }
  return new Map(spans.map((span) => [span, found.get(keyOf(span)) ?? []]));
}

/** Whether two repositories have a first commit in common, as clones do. */
export async function shareHistory(root: string, other: string): Promise<boolean> {
  const { output } = await tryGit(root, ['rev-list', '--max-parents=0', 'HEAD']);
  for (const hash of output.split('\n')) if (hash && (await hasObject(other, hash))) return true;
  return false;
}

function originsIn(output: string): Origin[] {
  const commits = new Map<string, Commit>();
  const origins = new Map<string, Origin>();
  for (const [entry] of output.matchAll(/[^]*?\nfilename [^\n]*\n?/g)) {
    const [hash = '', there, here, count] = entry.split(/\s/, 4);
    const field = (name: string): string | undefined =>
      new RegExp(`\\n${name} ([^\\n]*)`).exec(entry)?.[1];
    // A commit is described only the first time.
    if (!commits.has(hash)) {
      const [authoredAt, committedAt] = ['author', 'committer'].map(
        (who) => Number(field(`${who}-time`)) * 1000,
      ) as [number, number];
      commits.set(hash, { hash, subject: field('summary') ?? '', authoredAt, committedAt });
    }
    const path = unquoted(field('filename')!);
    const [, before, oldPath] = /^(\w+) ([^]*)/.exec(field('previous') ?? '') ?? [];
    const origin: Origin = origins.get(hash + path) ?? {
      commit: /^0+$/.test(hash) ? undefined : commits.get(hash),
      path,
      previous: before ? { hash: before, path: unquoted(oldPath!) } : undefined,
      lines: new Map(),
    };
    for (let at = 0; at < Number(count); at++)
      origin.lines.set(Number(here) + at, Number(there) + at);
    origins.set(hash + path, origin);
  }
  return [...origins.values()];
}

function diffsIn(output: string): FileDiff[] {
  return `\n${output}`.split('\ndiff --git ').flatMap((part) => {
    const lines = part.split('\n');
    const start = lines.findIndex((line) => line.startsWith('@@'));
    const path = start > 0 ? unquoted(lines[start - 1]!.slice(4).replace(/\t$/, '')) : '';
    if (!path.startsWith('b/')) return [];
    const own = lines.slice(start).filter((line) => !/^[@\\]/.test(line));
    return { path: path.slice(2), lines: own.map((line) => line || ' ') };
  });
}

/** Git quotes a path with a control character, a quote or a backslash in it, as C does. */
function unquoted(path: string): string {
  if (!path.startsWith('"')) return path;
  return path.slice(1, -1).replace(/\\(\d{3}|.)/g, (_, code: string) => {
    const named = 'abtnvfr'.indexOf(code);
    return code.length === 3 || named >= 0
      ? String.fromCharCode(named >= 0 ? named + 7 : parseInt(code, 8))
      : code;
  });
}
