import { git } from './run.ts';
import { differences, isUnknown, reversed, withEdits } from './shadow/edits.ts';
import { type Files, modesThatDiffer, notesOf, reasonUnseen } from './shadow/files.ts';
import { shadowOf } from './shadow/shadow.ts';

export interface FileChange {
  path: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** A renamed file's earlier path. */
  from?: string;
  insertions: number;
  deletions: number;
  binary: boolean;
}

export interface Changes {
  files: number;
  insertions: number;
  deletions: number;
  paths: FileChange[];
}

/** The files before and after something. */
export type Span = readonly [from: Files, to: Files];

const STATUSES: Record<string, FileChange['status']> = { A: 'added', D: 'deleted', R: 'renamed' };
const DIFF = ['diff-tree', '-r', '-M'];

/** What differs. With `sure`, a file that one side did not look at counts as neither added nor deleted. */
export const changesBetween = async (from: Files, to: Files, sure = false): Promise<Changes> =>
  (await changesOver([[from, to]], sure))[0]!;

/** The same for many, with one run of git for each repository. */
export async function changesOver(spans: Span[], sure = false): Promise<Changes[]> {
  const keyOf = ([from, to]: Span): string => `${from.tree} ${to.tree}\n`;
  const found = new Map<string, FileChange[]>();
  const differing = spans.filter(([from, to]) => from.tree !== to.tree);
  for (const common of new Set(differing.map(([from]) => from.common))) {
    const keys = [...new Set(differing.filter(([from]) => from.common === common).map(keyOf))];
    const args = [...DIFF, '-z', '--raw', '--numstat', '--stdin'];
    const output = await git(shadowOf(common), args, { input: keys.join('') });
    // git repeats each pair of trees before its answer.
    let end = output.length;
    for (const key of keys.toReversed()) {
      const start = output.lastIndexOf(key, end);
      found.set(key, fileChangesIn(output.slice(start + key.length, end)));
      end = start;
    }
  }
  return spans.map((span) => {
    const listed = found.get(keyOf(span)) ?? [];
    const paths = [...listed, ...modeChanges(span, listed)];
    return totalOf(sure ? paths.filter((change) => isSure(span, change)) : paths);
  });
}

export function totalOf(paths: FileChange[]): Changes {
  const total = (key: 'insertions' | 'deletions'): number =>
    paths.reduce((sum, change) => sum + change[key], 0);
  return {
    files: paths.length,
    insertions: total('insertions'),
    deletions: total('deletions'),
    paths,
  };
}

/** Every path that the changes touch, a renamed file's earlier one too. */
export const pathsOf = ({ paths }: Changes): string[] =>
  paths.flatMap(({ path, from }) => (from ? [from, path] : [path]));

export async function patchBetween(
  from: Files,
  to: Files,
  sure = false,
  context = 3,
): Promise<string> {
  const unknown =
    sure && from.notes !== to.notes
      ? (await differences(from, to)).filter((edit) => isUnknown(from, to, edit))
      : [];
  const { tree } = await withEdits(to, unknown.map(reversed));
  return git(shadowOf(from.common), [...DIFF, '--binary', `--unified=${context}`, from.tree, tree]);
}

function fileChangesIn(output: string): FileChange[] {
  const words = output.split('\0');
  const paths: FileChange[] = [];
  let at = 0;
  while (words[at]?.startsWith(':')) {
    const status = STATUSES[words[at++]!.split(' ')[4]![0]!] ?? 'modified';
    const origin = status === 'renamed' && { from: words[at++]! };
    paths.push({ path: words[at++]!, status, ...origin, ...NO_LINES });
  }
  // The counts follow in the same order.
  for (const change of paths) {
    const [added, deleted] = words[at]!.split('\t');
    change.binary = added === '-';
    change.insertions = Number(added) || 0;
    change.deletions = Number(deleted) || 0;
    at += change.from ? 3 : 1;
  }
  return paths;
}

const NO_LINES = { insertions: 0, deletions: 0, binary: false };

/** A change of permissions alone, which git does not see. */
function modeChanges([from, to]: Span, listed: FileChange[]): FileChange[] {
  if (from.notes === to.notes) return [];
  const named = new Set(pathsOf(totalOf(listed)));
  return modesThatDiffer(notesOf(from), notesOf(to))
    .filter((path) => !named.has(path))
    .map((path) => ({ path, status: 'modified', ...NO_LINES }));
}

const isSure = ([from, to]: Span, { path, status }: FileChange): boolean =>
  !(status === 'added' && reasonUnseen(notesOf(from), path)) &&
  !(status === 'deleted' && reasonUnseen(notesOf(to), path));
