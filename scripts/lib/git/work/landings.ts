import {
  applyChange,
  type Landing,
  type Ledger,
  readLedger,
  returnTo,
  updateLedger,
  type Worktree,
  worktreeAt,
} from '../ledger.ts';
import { emptyTree } from '../repository.ts';
import { tryInGitFolder } from '../run.ts';
import { editsBetween } from '../shadow/trees.ts';
import { repositoryOf } from '../sides.ts';

/** The ledger, once the landings of that folder's work that git has taken back no longer count. */
export async function ledgerFor(cwd: string): Promise<Ledger> {
  const ledger = readLedger();
  const worktree = worktreeAt(cwd, ledger);
  const last = worktree?.landings?.at(-1);
  if (!last || !(await isTakenBack(worktree!, last))) return ledger;
  await updateLedger((stored) => {
    const now = worktreeAt(cwd, stored);
    if (now?.landings?.at(-1)?.before !== last.before) return;
    applyChange(stored, {
      ...returnTo(stored, last.root, last.before),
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
  const start = from ?? (await emptyTree(root));
  const [landed, since] = await Promise.all([
    editsBetween(root, start, to),
    editsBetween(root, start, ref),
  ]);
  const changed = new Set(since.map(({ path }) => path));
  return landed.some(({ path }) => !changed.has(path));
}
