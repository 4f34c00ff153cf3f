import type { Caller } from '../conversation/caller.ts';
import type { Changes } from '../git/changes.ts';
import { type MergePlan, planMerge } from '../git/merge.ts';
import { readMerges } from '../git/merges.ts';
import { type Side, sideAt } from '../git/sides.ts';
import { refuseUnfinished } from '../git/work/work.ts';
import { refuseObstacles } from '../git/write/plan.ts';
import { worktreeGone } from '../history/rewind.ts';
import { type LiveTree, loadLiveTree } from '../live/live-tree.ts';
import { idsOf, nameOf, type Source, sourceOf } from '../live/source.ts';
import { closable, type CloseRequest } from '../navigate/close.ts';
import { findSource, optionalSource } from '../resolve/resolve.ts';
import { codeOf, ForkmuxError } from '../system/errors.ts';
import { warn } from '../system/output.ts';
import { shortPath } from '../system/paths.ts';
import { listOf, plural, shellLine } from '../system/text.ts';
import { performMerge, withMergeLock } from './apply.ts';
import { type Brought, digestOf, filesEdited } from './digest.ts';
import { homeOf } from './home.ts';
import { forModel, newsFor, notesOnWork, refuseMarkers } from './pair.ts';
import { partOf, refuseIfIdle } from './part.ts';

export interface MergeRequest {
  /** The fork to bring in. Without it, the caller's own goes into its parent. */
  name?: string;
  /** The conversation to merge into. By default the caller's, else the fork's parent. */
  from?: string;
  /** Only these files and folders, and only this turn's change. The rest stays unmerged. */
  paths?: string[];
  turn?: number;
  /** Write conflict markers rather than refuse. */
  conflicts?: boolean;
  dryRun?: boolean;
}

export interface Merged {
  name: string;
  id: string;
  /** `id` is null for a folder, where a conversation with no parent goes. */
  into: { name: string; id: string | null; cwd: string };
  /** How many turns the digest covers. */
  turns: number;
  /** Null where the two share a folder or no repository. */
  changes: Changes | null;
  conflicts: string[];
  snapshot: string | null;
  skipped_lines: number;
  digest: string;
  notes: string[];
}

/** Brings a fork's code into the caller's files, and what it learned to the caller's model. */
export async function merge(request: MergeRequest, caller: Caller): Promise<Merged> {
  const { name, from } = request;
  const liveTree = await loadLiveTree();
  const here = await optionalSource(liveTree, from, caller);
  const fork =
    name === undefined
      ? await findSource(liveTree, from, caller)
      : await findSource(liveTree, name, caller, from);
  const target = name !== undefined && here ? here : homeOf(liveTree, fork);
  if (fork.id === target.id) {
    throw new ForkmuxError(
      'same_conversation',
      `"${nameOf(fork)}" is this conversation. Name another fork, or give no name to merge this one into its parent.`,
    );
  }
  return mergeInto(liveTree, fork, target, { ...request, byFork: fork.id === here?.id }, caller);
}

/** The first step of `off --merge`. A fork with nothing new may still be closed. */
export async function mergeBeforeClose(
  request: CloseRequest,
  caller: Caller,
): Promise<Merged | undefined> {
  const liveTree = await loadLiveTree();
  const fork = sourceOf(liveTree, (await closable(liveTree, request, caller))[0]!);
  return mergeInto(liveTree, fork, homeOf(liveTree, fork), {}, caller).catch((error: unknown) => {
    if (codeOf(error) !== 'nothing_to_merge') throw error;
    warn(`${nameOf(fork)} had nothing new to merge.`);
    return undefined;
  });
}

export async function mergeInto(
  liveTree: LiveTree,
  fork: Source,
  target: Source,
  request: MergeRequest & { byFork?: boolean },
  caller: Caller,
): Promise<Merged> {
  const [ours, theirs] = await Promise.all([sideAt(target.cwd), sideAt(fork.cwd)]);
  const code = codeBetween(ours, theirs, target.cwd === fork.cwd);
  if (code === 'merged' && ours!.removed) throw worktreeGone(target);

  const part = await partOf(
    request,
    fork,
    target,
    code === 'merged' ? [ours!, theirs!] : undefined,
    caller,
  );

  return withMergeLock(target, ours, request.dryRun, async (write) => {
    if (code === 'merged') await refuseUnfinished(theirs!, nameOf(fork));
    const [news, plan] = await Promise.all([
      newsFor(liveTree.tree, fork, target),
      code === 'merged' ? planMerge(ours!.repository, theirs!, part) : undefined,
    ]);
    const { skippedLines } = news;
    const turns = target.isFolder
      ? []
      : part
        ? news.turns.filter(({ id }) => id === part.turn?.id && !part.paths)
        : news.turns;
    const notes = notesOn(fork, code, plan, skippedLines, caller);
    // The parent of a fork made by `to` is the past conversation, not where the user came from.
    if (!target.live && target.id === fork.node?.parent && fork.node.came_from) {
      notes.push(
        `That is the past conversation that it was forked from. For the one that you came from, run forkmux merge ${nameOf(fork)} there.`,
      );
    }
    if (plan) refuseIfBlocked(plan, nameOf(fork), request);
    if (part && plan) refuseIfIdle(part, plan, nameOf(fork), turns.length > 0);
    if (turns.length === 0 && !plan?.touched.length) {
      throw nothingNew(
        fork,
        readMerges().some(
          ({ from, into }) => idsOf(fork).includes(from) && idsOf(target).includes(into),
        ),
        notes,
      );
    }

    const conflicts = plan?.conflicts ?? [];
    const files = plan?.touched ?? filesEdited(turns, fork);
    const digest = await forModel(
      digestOf(fork, target, { turns, code, files, conflicts, partial: Boolean(part) }),
      fork,
      target,
    );
    const record = request.dryRun
      ? undefined
      : await performMerge(write, fork, target, plan, {
          turns,
          digest,
          by_fork: request.byFork,
        });
    return {
      name: nameOf(fork),
      id: fork.id,
      into: { name: nameOf(target), id: target.isFolder ? null : target.id, cwd: target.cwd },
      turns: turns.length,
      changes: plan?.changes ?? null,
      conflicts,
      snapshot: record?.snapshot ?? null,
      skipped_lines: skippedLines,
      digest,
      notes,
    };
  });
}

function codeBetween(
  ours: Side | undefined,
  theirs: Side | undefined,
  sameFolder: boolean,
): Brought['code'] {
  if (sameFolder || (ours && ours.root === theirs?.root)) return 'shared';
  return ours && ours.common === theirs?.common ? 'merged' : 'elsewhere';
}

function refuseIfBlocked(plan: MergePlan, name: string, request: MergeRequest): void {
  if (plan.depends.length > 0) {
    throw new ForkmuxError(
      'conflict',
      `Nothing was changed: turn ${request.turn} builds on other work of "${name}" in ${listOf(plan.depends)}. Merge the earlier turns first, or those files whole: forkmux merge ${name} PATH.`,
    );
  }
  if (request.conflicts) return;
  refuseMarkers(plan.marked, name);
  refuseObstacles(plan);
  if (plan.conflicts.length === 0) return;
  const into = request.from === undefined ? [] : ['--from', request.from];
  const same =
    request.name === undefined ? ['--from', name] : [name, ...(request.paths ?? []), ...into];
  if (request.turn) same.push('--turn', String(request.turn));
  throw new ForkmuxError(
    'conflict',
    `Nothing was changed: "${name}" conflicts with your files in ${listOf(plan.conflicts)}. To get conflict markers, run forkmux merge ${shellLine(same)} --conflicts.`,
  );
}

function nothingNew(fork: Source, mergedBefore: boolean, notes: string[]): ForkmuxError {
  const since = mergedBefore ? 'it was last merged' : 'the two parted';
  const cure = mergedBefore
    ? 'If you have thrown that merge away since, run forkmux merge --undo and merge again.'
    : 'Merge it once it has done some work.';
  const message = `There is nothing to merge: "${nameOf(fork)}" has no turns or changes since ${since}. ${cure}`;
  return new ForkmuxError('nothing_to_merge', [message, ...notes].join('\n'));
}

function notesOn(
  fork: Source,
  code: Brought['code'],
  plan: MergePlan | undefined,
  skipped: number,
  caller: Caller,
): string[] {
  return [
    ...notesOnWork(fork, plan, caller),
    code === 'elsewhere' &&
      `No code was merged: ${shortPath(fork.cwd)} is not a worktree of this repository.`,
    plan?.obstacles.length &&
      `Not merged, as that would write over files which git ignores here: ${listOf(plan.obstacles)}`,
    skipped && `Skipped ${plural(skipped, 'bad line')} in its transcript.`,
  ].filter((note) => typeof note === 'string');
}
