/** A fork's work as commits on another commit, made in git's object store with no folder to hold them. */
import { ForkmuxError } from '../../system/errors.ts';
import { emptyTree, type Repository } from '../repository.ts';
import { git, tryGit } from '../run.ts';
import { differences } from '../shadow/edits.ts';
import { notesOf, reasonUnseen } from '../shadow/files.ts';
import { committed } from '../shadow/filters.ts';
import { seeingShadow } from '../shadow/shadow.ts';
import { type Edit, editsBetween, editTree, SUBMODULE } from '../shadow/trees.ts';
import { mergeFavouringOurs } from '../three-way.ts';
import type { Commit } from './commits.ts';
import type { Work } from './work.ts';

export interface Replay {
  /** The tree of the commit that it goes onto. */
  onto: string;
  /** The fork's commits that change anything there, each with its new tree. */
  steps: { commit: Commit; tree: string }[];
  /** With `uncommitted`: the tree that has all of the fork's work. */
  final?: string;
  /** Where the fork and the commits that it goes onto have changed the same lines. The fork's are taken. */
  conflicts: string[];
  /** Where the fork has rewritten lines that it got uncommitted, so that these come along. */
  entangled: string[];
  /** The trees before and after what is still to be committed, as they would be where the fork stands. */
  inPlace(): Promise<{ before: string; after: string }>;
}

export interface ReplayOptions {
  /** Leave the commits out. */
  squash?: boolean;
  uncommitted?: boolean;
  /** The paths in which the files, uncommitted work included, conflict. */
  clashing: string[];
}

/**
 * Each commit is taken as a state of the files, with the uncommitted work that the fork inherited
 * added where it lacks that. Its difference from what was inherited is then the fork's own, whether
 * or not the fork committed the rest.
 */
export async function planReplay(
  fork: Repository,
  work: Work,
  target: string | undefined,
  { squash, uncommitted, clashing }: ReplayOptions,
): Promise<Replay> {
  const { root, head } = fork;
  const { commits } = work;
  const isLinear =
    commits.every(({ parent }, at) => at === 0 || parent === commits[at - 1]!.id) &&
    (commits.at(-1)?.id ?? head) === head;
  const first = !isLinear ? work.foundation : commits.length > 0 ? commits[0]!.parent : head;
  const [origin, onto, foundation] = (await treesOf(root, [first, target, work.foundation])) as [
    string,
    string,
    string,
  ];
  if (commits.length === 0 && !uncommitted)
    return {
      onto,
      steps: [],
      conflicts: [],
      entangled: [],
      inPlace: async () => ({ before: origin, after: origin }),
    };

  const { start, end } = await inGit(fork, work, origin, uncommitted);
  const clashes = new Set<string>();
  const put = async (state: string, on: string, found?: Set<string>): Promise<string> => {
    const { result, conflicts } = await mergeFavouringOurs(root, start, state, on);
    for (const path of conflicts) found?.add(path);
    return result;
  };

  const steps: Replay['steps'] = [];
  const conflicts = new Set<string>();
  let [line, state] = [origin, start];
  const takeCommit = async (commit: Commit): Promise<void> => {
    if (isLinear) line = commit.tree;
    else {
      const [parent] = await treesOf(root, [commit.parent]);
      const picked = await mergeFavouringOurs(root, parent!, commit.tree, line);
      for (const path of picked.conflicts) conflicts.add(path);
      line = picked.result;
    }
    state = (await mergeFavouringOurs(root, origin, line, start)).result;
    const tree = await put(state, onto, clashes);
    if (tree !== (steps.at(-1)?.tree ?? onto) || commit.edits.length === 0)
      steps.push({ commit, tree });
  };
  const takeCommits = async (): Promise<void> => {
    for (const commit of squash ? [] : commits) await takeCommit(commit);
  };
  const [final] = await Promise.all([end && put(end, onto, clashes), takeCommits()]);

  const clashed = [...clashes].sort();
  const changedUpTo = async (tree: string): Promise<Set<string>> => {
    const edits = clashes.size > 0 ? await editsBetween(root, foundation, tree) : [];
    return new Set(edits.map(({ path }) => path));
  };
  const [theirs, inherited] = await Promise.all([changedUpTo(onto), changedUpTo(start)]);
  const isEntangled = (path: string): boolean =>
    !theirs.has(path) || (inherited.has(path) && !clashing.includes(path));
  return {
    ...{ onto, steps, final },
    conflicts: [...new Set([...conflicts, ...clashed.filter((path) => !isEntangled(path))])],
    entangled: clashed.filter(isEntangled),
    inPlace: async () => ({
      before: await put(state, origin),
      after: await put(end ?? state, origin),
    }),
  };
}

/** The fork's files at its start and now, as the repository would store them, in the paths that it touched. */
async function inGit(
  fork: Repository,
  { base, files, onDisk, commits }: Work,
  origin: string,
  withEnd = false,
): Promise<{ start: string; end?: string }> {
  const { root, common } = fork;
  const [own, unlike] = await Promise.all([
    differences(base, files),
    editsBetween(seeingShadow(common, root), origin, base.tree),
  ]);
  const made = commits.flatMap(({ edits }) => edits);
  const changed = new Set(own.map(({ path }) => path));
  const touched = new Set([...changed, ...made.map(({ path }) => path)]);
  const isOffDisk = ({ path, before, after }: Edit): boolean =>
    (after ?? before)!.mode === SUBMODULE || reasonUnseen(notesOf(onDisk), path) === 'sparse';
  const got = unlike.filter((edit) => touched.has(edit.path) && !isOffDisk(edit));
  const [before, after] = await Promise.all([
    committed(fork, got, ({ path }) => !changed.has(path) && !reasonUnseen(notesOf(onDisk), path)),
    withEnd ? committed(fork, own, () => true) : undefined,
  ]);
  // A filter can make a file differ that git counts as unchanged.
  const edits = before.filter(
    (edit) => edit.before?.id !== edit.after?.id || edit.before?.mode !== edit.after?.mode,
  );
  const start = await editTree(root, origin, edits);
  const last = new Map(made.filter(isOffDisk).map((edit) => [edit.path, edit]));
  const end = after && (await editTree(root, start, [...after, ...last.values()]));
  return { start, end };
}

async function treesOf(root: string, commits: (string | undefined)[]): Promise<string[]> {
  const empty = commits.includes(undefined) ? await emptyTree(root) : '';
  return (
    await git(root, ['rev-parse', ...commits.map((commit) => `${commit ?? empty}^{tree}`)])
  ).split('\n');
}

/** A commit to make. With `commit`, it is that one made again. */
export interface NewCommit {
  tree: string;
  commit?: Commit;
  message?: string;
}

/** Makes commits on `parent` as the user, signed if they sign. One that would come out the same is kept. */
export async function makeCommits(
  root: string,
  parent: string | undefined,
  wanted: NewCommit[],
): Promise<string[]> {
  if (wanted.length === 0) return [];
  const [setting, identity] = await Promise.all([
    tryGit(root, ['config', '--type=bool', 'commit.gpgSign']),
    tryGit(root, ['var', 'GIT_COMMITTER_IDENT']),
  ]);
  const signs = setting.output === 'true';
  const isSigned = async (id: string): Promise<boolean> =>
    /^gpgsig/m.test((await git(root, ['cat-file', 'commit', id])).split('\n\n')[0]!);
  const ids: string[] = [];
  for (const { tree, commit, message = commit!.message } of wanted) {
    const last = ids.at(-1) ?? parent;
    if (
      commit &&
      commit.tree === tree &&
      commit.parent === last &&
      (!signs || (await isSigned(commit.id)))
    ) {
      ids.push(commit.id);
      continue;
    }
    if (!commit && identity.status !== 0) {
      throw new ForkmuxError(
        'no_identity',
        'Nothing was changed: git does not know who you are. Set user.name and user.email with git config.',
      );
    }
    const people = {
      AUTHOR: commit?.author,
      COMMITTER: identity.status === 0 ? undefined : commit?.committer,
    };
    const env = Object.fromEntries(
      Object.entries(people).flatMap(([role, person]) =>
        Object.entries(person ?? {}).map(([key, value]) => [
          `GIT_${role}_${key}`,
          key === 'DATE' ? `@${value}` : value,
        ]),
      ),
    );
    const args = [
      '-c',
      'i18n.commitEncoding=UTF-8',
      'commit-tree',
      ...(signs ? ['-S'] : []),
      ...(last ? ['-p', last] : []),
      '-F',
      '-',
      tree,
    ];
    ids.push(await git(root, args, { env, input: message }));
  }
  return ids;
}
