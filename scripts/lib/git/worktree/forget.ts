import {
  type Ledger,
  setTip,
  sharedVersion,
  tipOf,
  type Version,
  versionHistory,
  versionOf,
} from '../ledger.ts';

/** Gives the ids of the versions whose files it let go. */
export function forgetWorktree(ledger: Ledger, path: string): string[] {
  const gone = ledger.worktrees.find((worktree) => worktree.path === path);
  if (!gone) return [];
  for (const fork of ledger.worktrees) if (fork.origin === path) fork.origin = gone.origin;
  ledger.worktrees = ledger.worktrees.filter((worktree) => worktree !== gone);
  setTip(ledger, path, undefined);

  const own = ledger.versions.filter(({ common }) => common === gone.common);
  const needed = neededAmong(ledger, own);
  const stale = own.filter((version) => version.tree && !needed.has(version));
  for (const version of stale) version.tree = version.notes = undefined;
  // Without files, a version serves only to connect others.
  const first = own.findIndex(({ tree }) => tree);
  const unused = new Set(first < 0 ? own : own.slice(0, first));
  ledger.versions = ledger.versions.filter((version) => !unused.has(version));
  ledger.tips = ledger.tips.filter(({ version }) => versionOf(ledger, version));
  return stale.map(({ id }) => id);
}

/** Those that a merge may yet start from, or an undo return to. */
function neededAmong(ledger: Ledger, versions: Version[]): Set<Version | undefined> {
  const roots = ledger.tips
    .map(({ root }) => root)
    .filter((root) => versions.includes(tipOf(ledger, root)!));
  const needed = new Set<Version | undefined>();
  for (const root of roots) {
    for (const other of roots) if (other !== root) needed.add(sharedVersion(ledger, root, other));
    const worktree = ledger.worktrees.find(({ path }) => path === root);
    if (!worktree) continue;
    needed.add(versionOf(ledger, worktree.start)).add(versionOf(ledger, worktree.landed));
    for (const version of versionHistory(ledger, tipOf(ledger, root)))
      if (version.created_at >= worktree.created_at) needed.add(version);
  }
  // A merge's version has the one before it as its first parent, and what it took in as its second.
  const merges = versions.filter(
    ({ parents }) => parents[1] && needed.has(versionOf(ledger, parents[1])),
  );
  for (const merge of merges) needed.add(merge).add(versionOf(ledger, merge.parents[0]));
  return needed;
}
