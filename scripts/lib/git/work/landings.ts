import {
  applyChange,
  type Landing,
  type Ledger,
  readLedger,
  returnTo,
  tipOf,
  updateLedger,
  versionHistory,
  type Worktree,
  worktreeAt,
} from '../ledger.ts';
import { emptyTree } from '../repository.ts';
import { git, tryInGitFolder } from '../run.ts';
import { repositoryOf } from '../sides.ts';
import { mergeFavouringOurs } from '../three-way.ts';

/** The ledger, once the landings of that folder's work that git has taken back no longer count. */
export async function ledgerFor(cwd: string): Promise<Ledger> {
  const ledger = readLedger();
  const worktree = worktreeAt(cwd, ledger);
  const last = worktree?.landings?.at(-1);
  if (!last || !(await isTakenBack(worktree!, last))) return ledger;
  await updateLedger((stored) => {
    const now = worktreeAt(cwd, stored);
    if (now?.landings?.at(-1)?.before !== last.before) return;
    // An earlier landing that went with it may have taken the history further back already.
    const isHeld = versionHistory(stored, tipOf(stored, last.root)).some(
      ({ id }) => id === last.before,
    );
    applyChange(stored, {
      ...(isHeld ? returnTo(stored, last.root, last.before) : { versions: [], tips: [] }),
      worktree: { ...now, landed: last.landed, landings: now.landings.slice(0, -1) },
    });
  });
  return ledgerFor(cwd);
}

/** A branch also loses a commit by an amend or a rebase, but then keeps its changes. */
async function isTakenBack(worktree: Worktree, { ref, from, to }: Landing): Promise<boolean> {
  const { status } = await tryInGitFolder(worktree.common, [
    'merge-base',
    '--is-ancestor',
    to,
    ref,
  ]);
  const root = status === 1 && (await repositoryOf(worktree))?.root;
  if (!root) return false;
  const trees = [from ?? (await emptyTree(root)), ref, to].map((each) => `${each}^{tree}`);
  const [before, now, landed] = (await git(root, ['rev-parse', ...trees])).split('\n');
  return (await mergeFavouringOurs(root, before!, now!, landed!)).result !== now;
}
