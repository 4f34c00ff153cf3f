import type { Caller } from '../conversation/caller.ts';
import { draft } from '../conversation/inbox.ts';
import type { Turn } from '../conversation/model.ts';
import type { Changes } from '../git/changes.ts';
import { onCommit, readLedger, worktreeAt } from '../git/ledger.ts';
import { type MergePlan, planMerge } from '../git/merge.ts';
import { checkpointOf } from '../git/record.ts';
import { findRepository, isBranchName } from '../git/repository.ts';
import type { Side } from '../git/sides.ts';
import { mergeFavouringOurs } from '../git/three-way.ts';
import { branchOf, type Commit, rivalBranch } from '../git/work/commits.ts';
import { hasCommitHooks, passHooks } from '../git/work/hooks.ts';
import { makeCommits, type NewCommit, planReplay, type Replay } from '../git/work/replay.ts';
import { sharedWith, type Work } from '../git/work/work.ts';
import { planBranchMove } from '../git/write/branch.ts';
import { refuseObstacles } from '../git/write/plan.ts';
import { withWriter } from '../git/write/writer.ts';
import { nameOf } from '../live/source.ts';
import { optionalSource } from '../resolve/resolve.ts';
import { ForkmuxError, UsageError } from '../system/errors.ts';

import { listOf, oneLine, plural } from '../system/text.ts';
import { digestOf } from './digest.ts';
import {
  foldersOf,
  forModel,
  masked,
  newsFor,
  notesOnWork,
  overruledIn,
  type Pair,
  pairOf,
  recordOf,
  refuseMarkers,
  unlandedWork,
  withoutMerged,
} from './pair.ts';
import { earlierLanding, publishing, pushingAgain } from './pull-request.ts';

export interface LandRequest {
  /** By default, the caller's own fork. */
  name?: string;
  from?: string;
  /** One commit in all. */
  squash?: boolean;
  /** For the commit of what is uncommitted, or the squashed one. */
  message?: string;
  /** Leave the commits on this new branch, and the parent as it is. */
  branch?: string;
  /** False skips the commit hooks. */
  verify?: boolean;
  dryRun?: boolean;
}

export interface Landed {
  name: string;
  id: string;
  branch: string;
  /** Oldest first. In a dry run, each is null. */
  commits: (string | null)[];
  subjects: string[];
  /** In the parent's files. Null with `branch`. */
  changes: Changes | null;
  /** With `branch`: the commands that push it and open a pull request. */
  commands: string[];
  notes: string[];
}

/** Puts a fork's work on its parent's branch, or on a new one, as commits. */
export async function land(request: LandRequest, caller: Caller): Promise<Landed> {
  if (request.message?.trim() === '')
    throw new UsageError('The message is empty. Give one, or leave -m out.');
  const pair = await withAsker(await pairOf(request, caller), request.from, caller);
  const { liveTree, fork, parent } = pair;
  const { dryRun, branch: apart } = request;
  const name = nameOf(fork);
  const common = worktreeAt(fork.cwd)?.common ?? (await findRepository(fork.cwd))?.common;

  return withWriter(
    common ?? fork.id,
    async (write) => {
      const folders = await foldersOf(pair);
      if (!folders) {
        throw new ForkmuxError(
          'no_worktree',
          `"${name}" has no worktree of its parent's repository, so its work cannot be told from its parent's. Commit it with git.`,
        );
      }
      const { own, other } = folders;
      const [news, current, first] = await Promise.all([
        newsFor(liveTree.tree, fork, parent),
        branchOf(other.repository),
        planLanding(own, other, name, request),
      ]);
      const replaced = await earlierLanding(own, apart);
      const branch = replaced ? apart! : await branchFor(apart, current, other, nameOf(parent));
      let { plan } = first;
      const { replay, onto, work, overruled } = first;
      const leftOut =
        overruled.length > 0
          ? [
              `Not landed, as you merged it and have since changed or dropped it (forkmux merge --undo takes a merge back): ${listOf(overruled)}`,
            ]
          : [];
      const wanted: NewCommit[] = [...replay.steps];
      const isUncommitted = replay.final !== (replay.steps.at(-1)?.tree ?? replay.onto);
      if (isUncommitted)
        wanted.push({
          tree: replay.final!,
          message: await commitMessage(request, name, news.all, request.squash ? work.commits : []),
        });
      if (replay.final === replay.onto && wanted.every(({ commit }) => commit?.edits.length))
        throw nothingToLand(name, branch, plan, leftOut);

      if (
        isUncommitted &&
        !dryRun &&
        request.verify !== false &&
        (await hasCommitHooks(own.repository))
      ) {
        const trees = await replay.inPlace();
        const { tree, message } = await passHooks(own.repository, trees, wanted.pop()!.message!);
        wanted.push({
          tree: (await mergeFavouringOurs(own.repository.root, trees.after, tree, replay.final!))
            .result,
          message,
        });
        // A hook may have reformatted the fork's files, and the parent may have gone on meanwhile.
        plan = await planFiles(own, other, name, request);
      }

      const subjects = wanted.map(
        ({ commit, message = commit!.message }) => message.trim().split('\n')[0]!,
      );
      const landed: Landed = {
        ...{ name, id: fork.id, branch, commits: wanted.map(() => null), subjects },
        changes: apart ? null : plan.changes,
        commands: apart
          ? replaced
            ? await pushingAgain(own, branch)
            : await publishing(
                own,
                branch,
                first.base ?? current,
                subjects.at(-1)!,
                news.all,
                dryRun,
              )
          : [],
        notes: [
          ...notesOnWork(fork, plan, caller),
          ...leftOut,
          ...(replay.entangled.length > 0
            ? [
                `Its changes are in or beside lines that it had got uncommitted, so those are committed too, in ${listOf(replay.entangled)}`,
              ]
            : []),
          ...(request.message && !isUncommitted
            ? [
                'The message was not used, as all its work was committed. --squash makes one commit with it.',
              ]
            : []),
        ],
      };
      if (dryRun) return landed;

      const commits = await makeCommits(other.repository.root, onto, wanted);
      const to = commits.at(-1)!;
      const done = `${plural(commits.length, 'commit')} on the branch ${branch}`;
      const toFork = draft(
        fork.id,
        `The user put this fork's work so far into ${done}, with forkmux. Its own files and branch are as they were.`,
      );
      const worktree = worktreeAt(own.root);
      const letters = [{ to: fork.id, draft: toFork }];
      const tellParent = (text: string): string | undefined => {
        if (parent.isFolder) return undefined;
        letters.push({ to: parent.id, draft: draft(parent.id, text) });
        return letters.at(-1)!.draft;
      };
      const what = `the landing of "${name}"`;
      if (apart) {
        tellParent(
          `The user put the work of the fork "${name}" into ${done}, with forkmux. This conversation's files have not changed.`,
        );
        await write({
          what,
          branch: {
            root: other.root,
            ref: `refs/heads/${branch}`,
            from: replaced,
            to,
            reason: `forkmux land ${name}`,
            index: [],
          },
          ledger: worktree && {
            versions: [],
            tips: [],
            worktree: {
              ...worktree,
              branched: { name: branch, tree: plan.work.files.tree, commit: to },
            },
          },
          letters,
        });
        return { ...landed, commits };
      }

      const digest = digestOf(fork, parent, {
        turns: news.turns,
        code: 'merged',
        files: plan.touched,
        conflicts: [],
        committed: done,
      });
      const move = await planBranchMove(other.repository, branch, to, `forkmux land ${name}`);
      const letter = tellParent(await forModel(digest, fork, parent));
      const theirs = plan.ledger.tips.find(({ root }) => root === own.root)!.version;
      for (const version of plan.ledger.versions) {
        if (version.id === plan.versions.after) Object.assign(version, onCommit(to));
        if (version.onto) version.onto = to;
      }
      const landing = {
        root: other.root,
        ref: move.ref,
        from: move.from,
        to,
        before: plan.versions.before,
        landed: worktree?.landed,
      };
      const landings = [...(worktree?.landings ?? []), landing];
      await write({
        ...{ what, plan, cwd: parent.cwd, branch: move },
        ledger: { ...plan.ledger, worktree: worktree && { ...worktree, landed: theirs, landings } },
        merges: { add: { ...recordOf(fork, parent, news.turns), kind: 'land', letter } },
        checkpoint: parent.isFolder
          ? undefined
          : checkpointOf(parent.id, { ...other.repository, head: to }, plan.result),
        letters,
      });
      return { ...landed, commits };
    },
    { dryRun },
  );
}

/** Where a folder stands in for the parent, a conversation in it that asks is the one to tell. */
async function withAsker(pair: Pair, from: string | undefined, caller: Caller): Promise<Pair> {
  const { liveTree, parent } = pair;
  const here = parent.isFolder && (await optionalSource(liveTree, from, caller));
  const isThere = here && (await findRepository(here.cwd))?.root === parent.cwd;
  return isThere ? { ...pair, parent: here } : pair;
}

interface Landing {
  plan: MergePlan;
  work: Work;
  replay: Replay;
  /** The commit that the new ones go on, and the ref that the fork was made from if it is that. */
  onto: string | undefined;
  base?: string;
  /** Where the parent has changed or dropped merged work, which is therefore left out. */
  overruled: string[];
}

async function planLanding(
  own: Side,
  other: Side,
  name: string,
  request: LandRequest,
): Promise<Landing> {
  const plan = await planFiles(own, other, name, request);
  const ledger = readLedger();
  const unlanded = await unlandedWork(own, other, ledger, {
    version: sharedWith(ledger, other, own),
    work: plan.work,
  });
  // The branch must get nothing that its folder lacks. A new branch has no folder.
  const merged = plan.work.base;
  const overruled =
    request.branch === undefined
      ? await overruledIn({ ...other, seen: plan.now }, unlanded, merged)
      : [];
  const work = await withoutMerged(unlanded, merged, overruled);
  const base = request.branch === undefined ? undefined : worktreeAt(own.root, ledger)?.base;
  const onto = base ? work.foundation : other.head;
  const replay = await planReplay(own.repository, work, onto, {
    squash: request.squash,
    uncommitted: true,
    clashing: plan.conflicts,
  });
  if (replay.conflicts.length > 0) {
    const squash =
      !request.squash && plan.conflicts.length === 0
        ? '--squash may get past that. Else run'
        : 'Run';
    throw conflictOf(name, replay.conflicts, squash);
  }
  return { plan, work, replay, onto, base, overruled };
}

async function planFiles(
  own: Side,
  other: Side,
  name: string,
  { branch }: LandRequest,
): Promise<MergePlan> {
  const plan = await planMerge(other.repository, own);
  refuseMarkers(plan.marked, name);
  if (branch !== undefined) return plan;
  refuseObstacles(plan);
  if (plan.conflicts.length > 0) throw conflictOf(name, plan.conflicts, 'Run');
  return plan;
}

const conflictOf = (name: string, paths: string[], lead: string): ForkmuxError =>
  new ForkmuxError(
    'conflict',
    `Nothing was changed: "${name}" conflicts with its parent in ${listOf(paths)}. ${lead} forkmux sync ${name} --conflicts, resolve them in the fork, and land again.`,
  );

function nothingToLand(
  name: string,
  branch: string,
  { edits }: MergePlan,
  notes: string[],
): ForkmuxError {
  const rest =
    edits.length > 0
      ? ` What it has changed is nothing that git stores: forkmux merge ${name} brings that.`
      : '';
  return new ForkmuxError(
    'nothing_to_land',
    [
      `There is nothing to land: "${name}" has no work of its own that ${branch} would lack.${rest}`,
      ...notes,
    ].join('\n'),
  );
}

async function branchFor(
  asked: string | undefined,
  current: string | undefined,
  { repository }: Side,
  parent: string,
): Promise<string> {
  if (asked === undefined && current) return current;
  if (asked === undefined) {
    throw new ForkmuxError(
      'no_branch',
      `"${parent}" is on no branch. Switch to one there, or name a new one with --branch.`,
    );
  }
  if (!(await isBranchName(asked)))
    throw new UsageError(
      `git allows no branch named "${oneLine(asked)}". Choose another name.`,
      'bad_name',
    );
  const rival = await rivalBranch(repository, asked);
  if (!rival) return asked;
  throw new ForkmuxError(
    'name_taken',
    `There is already a branch ${rival}. Choose another name, or delete it with git branch -D.`,
  );
}

/** By default, what the fork was asked to do. */
async function commitMessage(
  { message }: LandRequest,
  name: string,
  turns: Turn[],
  squashed: Commit[],
): Promise<string> {
  if (message) return `${message.replaceAll('\r\n', '\n').trim()}\n`;
  const task = turns
    .find(({ prompt }) => prompt.trim())
    ?.prompt.trim()
    .split('\n')[0];
  const subject = task ? oneLine(await masked(task), 72) : `Work from the fork ${name}`;
  const list = squashed.map((commit) => `* ${commit.message.split('\n')[0]}\n`).join('');
  return `${subject}\n${list && `\n${list}`}`;
}
