import { existsSync, renameSync, rmSync } from 'node:fs';
import { ForkmuxError, messageOf } from '../../system/errors.ts';
import { unlessMissing } from '../../system/files.ts';
import {
  type Ledger,
  newVersion,
  readLedger,
  tipOf,
  updateLedger,
  type Version,
  versionHistory,
  versionOf,
  type Worktree,
  worktreeAt,
} from '../ledger.ts';
import { type Repository, unpin } from '../repository.ts';
import { git, tryInGitFolder } from '../run.ts';
import { type Files, leftOutOf, unseenFor } from '../shadow/files.ts';
import { sideAt } from '../sides.ts';
import { ledgerFor } from '../work/landings.ts';
import { lackedBy, originOf, unfinishedAt, workSince } from '../work/work.ts';
import { withWriter } from '../write/writer.ts';
import { trashOf } from './discard.ts';
import { forgetWorktree } from './forget.ts';
import { asideOf, type Ignored, ignoredSince } from './ignored.ts';
import { changedSubmodules } from './submodules.ts';

/** How long a removed worktree can still be reopened, compared and merged. */
export const KEPT_DAYS = 30;

/** What removing a worktree would take away. */
export interface WorktreeContents {
  /** Work that no other folder has, ignored results included. */
  unmerged: string[];
  /** Ignored files and folders that have appeared or changed since it was set up. */
  ignored: Ignored[];
  /** The rest of what no tree holds: nested repositories, changed submodules, unreadable files. */
  outside: string[];
  /** Its files now, where they could be read. */
  files?: Files;
  commits?: Pick<Version, 'commit' | 'foundation'>;
}

const ADRIFT = '(commits on no branch)';
const NOTHING = { unmerged: [], ignored: [], outside: [] };

export async function contentsOf(worktree: Worktree): Promise<WorktreeContents> {
  const { path, origin, ready_at } = worktree;
  // No agent starts in a worktree before it is ready.
  if (worktree.scratch || (!ready_at && existsSync(path))) return NOTHING;
  try {
    const ledger = await ledgerFor(path);
    const side = await sideAt(path, ledger);
    if (!side && !existsSync(path)) return NOTHING;
    // git worktree move has made it the user's own.
    if (side && !side.removed && !existsSync(path))
      return { ...NOTHING, unmerged: [`(moved to ${side.repository.root})`] };
    if (side?.root !== path) throw new Error('git no longer knows it as a worktree');
    const parent = await originOf(worktree, ledger);
    const work = await workSince(safeVersion(ledger, worktree), side, parent ?? side, ledger);
    const { files, onDisk } = work;
    const changed = (await isOnBranch(worktree, files)) ? [] : await lackedBy(parent, work);
    const commits = { commit: side.head, foundation: work.foundation };
    if (side.removed) return { ...NOTHING, unmerged: changed, files, commits };

    const ignored = ignoredSince(path, unseenFor(onDisk, 'ignored'), Date.parse(ready_at!), origin);
    const outside = [...leftOutOf(onDisk), ...(await changedSubmodules(side, onDisk))];
    const adrift = (await hasCommitsAdrift(worktree, side.repository)) ? [ADRIFT] : [];
    const unfinished = await unfinishedAt(side);
    if (unfinished) adrift.push(`(in the middle of ${unfinished})`);
    const unmerged = [...changed, ...outside, ...ignored.flatMap(({ named }) => named), ...adrift];
    return { unmerged: [...new Set(unmerged)], ignored, outside, files, commits };
  } catch (error) {
    return { ...NOTHING, unmerged: [`(unreadable: ${messageOf(error)})`] };
  }
}

export interface Removal extends WorktreeContents {
  removed: boolean;
  /** The branch that stays, as it has commits of its own. */
  keptBranch?: string;
  /** Where what no tree holds was put aside. */
  asideIn?: string;
}

/**
 * Removes a worktree if `allow` accepts what it holds at that moment. Its last files are kept, and
 * the rest is put aside: large ignored files only with `keepLarge`.
 */
export function removeWorktree(
  { path, common, name }: Worktree,
  allow: (contents: WorktreeContents) => Promise<boolean> | boolean,
  { keepLarge = false } = {},
): Promise<Removal> {
  return withWriter(common, async (write) => {
    const worktree = worktreeAt(path)!;
    const contents = await contentsOf(worktree);
    if (!(await allow(contents))) return { ...contents, removed: false };
    await refuseIfLocked(worktree);

    const { files, ignored, outside, unmerged } = contents;
    const last = files && newVersion(files, [tipOf(readLedger(), path)], contents.commits);
    const kept = ignored.filter(({ large }) => keepLarge || !large).map((entry) => entry.path);
    // A folder that could not be read may hold anything.
    const aside = files || unmerged.length === 0 ? [...kept, ...outside] : [''];
    const rescued = unmerged.includes(ADRIFT)
      ? await branchAt(worktree, contents.commits!.commit!)
      : undefined;
    await write({
      what: `the removal of "${name}"`,
      ledger: last && { versions: [last], tips: [{ root: path, version: last.id }] },
      discard: { path, aside, discarded: unmerged.length > 0 },
      begin() {
        rmSync(trashOf(path), { recursive: true, force: true });
        unlessMissing(() => renameSync(path, trashOf(path)));
      },
    });
    const branch = await tryInGitFolder(common, [
      'rev-parse',
      '--verify',
      `refs/heads/${worktree.branch}`,
    ]);
    return {
      ...contents,
      removed: true,
      keptBranch: rescued ?? (branch.status === 0 ? worktree.branch : undefined),
      asideIn: aside.length > 0 ? asideOf(path) : undefined,
    };
  });
}

/** Forgets worktrees that were removed long ago, and the files that only they needed. */
export async function forgetRemoved(): Promise<void> {
  const limit = new Date(Date.now() - KEPT_DAYS * 86_400_000).toISOString();
  const expired: Worktree[] = [];
  for (const worktree of readLedger().worktrees) {
    const { path, removed_at, discarded } = worktree;
    if (!removed_at || removed_at > limit || existsSync(path)) continue;
    // Its merge may have been undone since.
    if (discarded || (await contentsOf(worktree)).unmerged.length === 0) expired.push(worktree);
  }
  for (const { path, common } of expired) {
    await withWriter(common, async () => {
      if (existsSync(path)) return;
      rmSync(asideOf(path), { recursive: true, force: true });
      await unpin(common, await updateLedger((ledger) => forgetWorktree(ledger, path)));
    });
  }
}

/** Its newest version that lives on in another folder. Its own forks do not count as one. */
function safeVersion(ledger: Ledger, worktree: Worktree): Version {
  const descends = (root: string): boolean => {
    const origin = worktreeAt(root, ledger)?.origin;
    return root === worktree.path || (origin !== undefined && descends(origin));
  };
  const held = new Set(
    ledger.tips
      .filter(({ root }) => !descends(root) && existsSync(root))
      .flatMap(({ root }) => versionHistory(ledger, tipOf(ledger, root))),
  );
  const history = versionHistory(ledger, tipOf(ledger, worktree.path));
  const start = versionOf(ledger, worktree.start)!;
  const shared = history.find((version) => version.tree && held.has(version));
  return shared ?? start;
}

const isOnBranch = async ({ branched, common }: Worktree, { tree }: Files): Promise<boolean> =>
  branched?.tree === tree &&
  (await tryInGitFolder(common, ['rev-parse', '--verify', `refs/heads/${branched.name}`]))
    .status === 0;

async function hasCommitsAdrift(worktree: Worktree, { root, head }: Repository): Promise<boolean> {
  if (!head || head === worktree.head) return false;
  return Boolean(
    await git(root, ['rev-list', '-1', head, '--not', '--branches', '--tags', '--remotes']),
  );
}

/** Only the worktree's HEAD keeps commits that are on no branch from git's clean-up. */
async function branchAt({ path, branch }: Worktree, commit: string): Promise<string> {
  const name = `${branch}-${commit.slice(0, 12)}`;
  await git(path, ['update-ref', `refs/heads/${name}`, commit, '']);
  return name;
}

async function refuseIfLocked({ path, common }: Worktree): Promise<void> {
  const { output } = await tryInGitFolder(common, ['worktree', 'list', '--porcelain']);
  const entry = output.split('\n\n').find((lines) => lines.startsWith(`worktree ${path}\n`));
  if (!entry || !/^locked/m.test(entry)) return;
  throw new ForkmuxError(
    'worktree_locked',
    `The worktree ${path} is locked. Run git worktree unlock on it first.`,
  );
}
