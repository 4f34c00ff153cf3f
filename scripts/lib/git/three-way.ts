import { codeOf, ForkmuxError } from '../system/errors.ts';
import { changesOver } from './changes.ts';
import { type Repository, scratchCommit } from './repository.ts';
import { fields, git, gitFailure, type GitPlace, tryGit, withScratchFile } from './run.ts';
import { type Files, modesThatDiffer, type Notes, notesOf, saveNotes } from './shadow/files.ts';
import { shadowOf, withShadowObjects } from './shadow/shadow.ts';
import { blobsAt, editTree } from './shadow/trees.ts';

export interface MergedTree {
  /** It has markers in the files that conflict, or both versions where markers cannot go. */
  result: string;
  conflicts: string[];
}

export interface MergedFiles {
  result: Files;
  conflicts: string[];
}

/** Merges bytes and modes in the shadow, with the repository's own merge drivers. */
export async function mergeFiles(
  repository: Repository,
  base: Files,
  ours: Files,
  theirs: Files,
): Promise<MergedFiles> {
  const { common } = repository;
  const place = withShadowObjects(repository);
  const { result: tree, conflicts } = await mergeTrees(place, base.tree, ours.tree, theirs.tree);
  const modes = await mergedModes(base, ours, theirs);
  return {
    result: { common, tree, notes: saveNotes(common, { ...notesOf(ours), modes }) },
    conflicts,
  };
}

/** A mode follows its file through the other side's rename. */
async function mergedModes(base: Files, ours: Files, theirs: Files): Promise<Notes['modes']> {
  const isChanged = [ours, theirs].some(
    (side) => modesThatDiffer(notesOf(base), notesOf(side)).length > 0,
  );
  const changes = isChanged
    ? await changesOver([
        [base, ours],
        [base, theirs],
      ])
    : [];
  const renames = new Map(
    changes.flatMap(({ paths }) =>
      paths.flatMap(({ from, path }) => (from ? [[from, path] as const] : [])),
    ),
  );
  const [old, own, other] = [base, ours, theirs].map(
    (files) =>
      new Map([...notesOf(files).modes].map(([path, mode]) => [renames.get(path) ?? path, mode])),
  ) as [Notes['modes'], Notes['modes'], Notes['modes']];
  const modes = new Map(own);
  for (const path of new Set([...old.keys(), ...other.keys()])) {
    if (path.endsWith('/') ? own.has(path) || !other.has(path) : old.get(path) === other.get(path))
      continue;
    if (other.has(path)) modes.set(path, other.get(path)!);
    else if (own.get(path) === old.get(path)) modes.delete(path);
  }
  return modes;
}

/** Merges two trees in git's object store. */
export async function mergeTrees(
  place: GitPlace,
  base: string,
  ours: string,
  theirs: string,
): Promise<MergedTree> {
  const { result, conflicts, stages } = await runMerge(place, base, ours, theirs);
  return {
    result: conflicts.length > 0 ? await withBothSides(place, result, stages) : result,
    conflicts,
  };
}

/** The same, but where lines conflict the result has ours, and no markers. It still names them. */
export async function mergeFavouringOurs(
  place: GitPlace,
  base: string,
  ours: string,
  theirs: string,
): Promise<MergedTree> {
  const { result: clean, conflicts } = await runMerge(place, base, ours, theirs);
  if (conflicts.length === 0) return { result: clean, conflicts };
  // git 2.38 has no option for that, but takes a driver. A binary file makes it fail, and stays ours.
  const driver = [
    'merge.default=forkmux',
    'merge.forkmux.driver=git merge-file --ours %A %O %B || true',
  ];
  const aim = typeof place === 'string' ? { cwd: place } : place;
  const settings = [...(aim.settings ?? []), ...driver];
  const { result, stages } = await runMerge({ ...aim, settings }, base, ours, theirs);
  const paths = [...new Set(stages.flatMap(({ path }) => [path, path.replace(MOVED_ASIDE, '')]))];
  const own = await blobsAt(place, ours, paths);
  const edits = [
    ...paths.map((path) => ({ path })),
    ...Array.from(own, ([path, after]) => ({ path, after })),
  ];
  return { result: await editTree(place, result, edits), conflicts };
}

/** For a question that can do without an answer. */
export function unlessTooOld(error: unknown): undefined {
  if (codeOf(error) !== 'git_too_old') throw error;
}

async function runMerge(
  place: GitPlace,
  base: string,
  ours: string,
  theirs: string,
): Promise<MergedTree & { stages: Stage[] }> {
  if (theirs === base || theirs === ours) return { result: ours, conflicts: [], stages: [] };
  if (ours === base) return { result: theirs, conflicts: [], stages: [] };
  const root = await scratchCommit(place, base);
  const [here, there] = await Promise.all(
    [ours, theirs].map((tree) => scratchCommit(place, tree, root)),
  );
  // git labels conflict markers with the names that it is given, so these say which side is which.
  const sides = [`${here!.slice(0, 16)}^{/!-yours}`, `${there!.slice(0, 16)}^{/!-incoming}`];
  const args = ['merge-tree', '--write-tree', '-z', '--no-messages', ...sides];
  const outcome = await tryGit(place, args);
  if (outcome.status === 129 || outcome.errors.includes('unknown rev --write-tree')) {
    throw new ForkmuxError(
      'git_too_old',
      'Both sides changed files, and merging them needs git 2.38 or later. Update git.',
    );
  }
  const [result, ...staged] = fields(outcome.output);
  if (!result || (outcome.status !== 0 && outcome.status !== 1))
    throw gitFailure(place, args, outcome);
  if (outcome.status === 0) return { result, conflicts: [], stages: [] };

  const stages = staged.map(stageOf);
  const paths = [...new Set(stages.map(({ path }) => path.replace(MOVED_ASIDE, '')))];
  return {
    result,
    stages,
    // A folder that was split between two new names conflicts without any one file doing so.
    conflicts: paths.length > 0 ? paths : ['(a renamed folder)'],
  };
}

/** The ending that git gives a file which has to make way for a folder or a link. */
const MOVED_ASIDE = /~[0-9a-f]{16}\^\{_!-(yours|incoming)\}$/;

interface Stage {
  mode: string;
  object: string;
  stage: string;
  path: string;
}

function stageOf(line: string): Stage {
  const [, mode, object, stage, path] = line.match(/^(\d+) (\w+) (\d)\t(.*)$/s)!;
  return { mode: mode!, object: object!, stage: stage!, path: path! };
}

/**
 * Of a binary file or link that conflicts, git keeps ours and leaves theirs to the index, which a
 * merge here does not touch. So theirs goes beside it, as `NAME~incoming`.
 */
function withBothSides(place: GitPlace, tree: string, stages: Stage[]): Promise<string> {
  return withScratchFile(async (index) => {
    await git(place, ['read-tree', tree], { index });
    const listed = fields(await git(place, ['ls-files', '-z', '--stage'], { index })).map(stageOf);
    const merged = new Map(listed.map((entry) => [entry.path, entry]));
    const edits: string[] = [];
    const put = ({ mode, object }: Stage, path: string): void => {
      while (merged.has(path)) path += '~';
      edits.push(`${mode} ${object}\t${path}`);
    };

    const ours = new Map(
      stages.filter(({ stage }) => stage === '2').map(({ path, object }) => [path, object]),
    );
    for (const theirs of stages.filter(({ stage, mode }) => stage === '3' && mode !== '160000')) {
      const kept = merged.get(theirs.path)?.object;
      if (kept !== theirs.object && kept === ours.get(theirs.path))
        put(theirs, `${theirs.path}~incoming`);
    }
    for (const aside of listed.filter(({ path }) => MOVED_ASIDE.test(path))) {
      edits.push(`0 ${aside.object}\t${aside.path}`);
      put(aside, aside.path.replace(MOVED_ASIDE, '~$1'));
    }
    if (edits.length === 0) return tree;
    await git(place, ['update-index', '-z', '--index-info'], { index, paths: edits });
    return git(place, ['write-tree'], { index });
  });
}

/** The files in which an earlier `--conflicts` left markers that are new since `base`. */
export async function markersSince(base: Files, files: Files): Promise<string[]> {
  if (base.tree === files.tree) return [];
  const mark = '-S^<<<<<<< [0-9a-f]*\\^\\{/!-yours\\}';
  const args = [
    'diff-tree',
    '-r',
    '-z',
    '--name-only',
    '--diff-filter=AM',
    '--pickaxe-regex',
    mark,
  ];
  const changed = fields(await git(shadowOf(base.common), [...args, base.tree, files.tree]));
  if (changed.length === 0) return [];
  // That also finds a file from which they have gone.
  const grep = [
    '--literal-pathspecs',
    'grep',
    '-z',
    '-l',
    '-E',
    mark.slice(2),
    files.tree,
    '--',
    ...changed,
  ];
  return fields((await tryGit(shadowOf(base.common), grep)).output).map((line) =>
    line.slice(files.tree.length + 1),
  );
}
