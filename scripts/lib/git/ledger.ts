import * as v from 'valibot';
import { dataPath, isWithin } from '../system/paths.ts';
import { type Format, newId, Store } from '../system/store.ts';
import type { StoredFiles } from './shadow/files.ts';

export interface Worktree {
  /** The fork that it was made for. */
  name: string;
  path: string;
  branch: string;
  /** The repository's shared git folder. */
  common: string;
  /** The root of the folder that it was forked from. */
  origin: string;
  /** The commit that its branch started at, or was last synced to. */
  head?: string;
  /** The version that it started from, or last got by a sync. */
  start: string;
  /** The ref that it was made from, if not the parent's files. */
  base?: string;
  /** The version up to which its work is on its parent's branch. */
  landed?: string;
  /** Those since it started, oldest first. */
  landings?: Landing[];
  /** The branch on which `land --branch` left its work, the files that it then had, and where that ended. */
  branched?: { name: string; tree: string; commit?: string };
  created_at: string;
  /** When it was last filled and set up, and by which process. */
  ready_at?: string;
  maker?: number;
  removed_at?: string;
  /** It was removed with unmerged work, at the user's word. */
  discarded?: boolean;
  /** No fork's: it holds no work, and lasts as long as its maker. */
  scratch?: boolean;
}

/** What is needed to notice that git has taken a landing back, and to forget it. */
export interface Landing {
  /** The parent's folder and branch, and the commits between which that moved. */
  root: string;
  ref: string;
  from?: string;
  to: string;
  /** The parent's version, and the worktree's `landed`, just before. */
  before: string;
  landed?: string;
}

/**
 * A folder's files at a fork or a merge. Versions form a history, as commits do, from which a merge
 * learns what two folders already share, whether or not anything was committed.
 */
export interface Version {
  id: string;
  common: string;
  /** Absent once nothing can need its files any more. */
  tree?: string;
  /** As in `StoredFiles`. */
  notes?: string;
  parents: string[];
  /** The commit that the folder was on, and its newest that was not the folder's own work. */
  commit?: string;
  foundation?: string;
  /** For one that a merge took in: the folder that it came from, and the commit that the other was on. */
  of?: string;
  onto?: string;
  /** The folder's latest version until this one undid a merge. It is no longer of its history. */
  replaces?: string;
  created_at: string;
}

export interface Ledger {
  worktrees: Worktree[];
  /** Oldest first. */
  versions: Version[];
  /** Each folder's latest version. */
  tips: { root: string; version: string }[];
}

const text = v.string();
const maybeText = v.optional(text);

const LANDING = v.object({
  root: text,
  ref: text,
  from: maybeText,
  to: text,
  before: text,
  landed: maybeText,
});

export const WORKTREE = v.object({
  ...{ name: text, path: text, branch: text, common: text, origin: text, start: text },
  ...{ created_at: text, head: maybeText, ready_at: maybeText, removed_at: maybeText },
  ...{ base: maybeText, landed: maybeText },
  landings: v.optional(v.array(LANDING)),
  branched: v.optional(v.object({ name: text, tree: text, commit: maybeText })),
  maker: v.optional(v.number()),
  discarded: v.optional(v.boolean()),
  scratch: v.optional(v.boolean()),
});

export const VERSION = v.object({
  ...{ id: text, common: text, tree: maybeText, notes: maybeText, created_at: text },
  parents: v.array(text),
  ...{
    replaces: maybeText,
    commit: maybeText,
    foundation: maybeText,
    of: maybeText,
    onto: maybeText,
  },
});

const FORMAT: Format<Ledger> = {
  // Version 2 has the files of new versions in the shadow, where version 1 would not look.
  migrations: [(old: Ledger) => old],
  schema: v.object({
    worktrees: v.array(WORKTREE),
    versions: v.array(VERSION),
    tips: v.array(v.object({ root: text, version: text })),
  }),
  empty: () => ({ worktrees: [], versions: [], tips: [] }),
  damaged: 'damaged_records',
};

export const worktreeStore = (): Store<Ledger> => new Store(dataPath('worktrees.json'), FORMAT);

export const readLedger = (): Ledger => worktreeStore().read();

export const updateLedger = <T>(change: (ledger: Ledger) => T | Promise<T>): Promise<T> =>
  worktreeStore().update(change);

export const updateWorktree = (path: string, changes: Partial<Worktree>): Promise<Worktree> =>
  updateLedger((ledger) => Object.assign(worktreeAt(path, ledger)!, changes));

/** The worktree of ours that holds this folder, or held it until it was removed. */
export const worktreeAt = (cwd: string, ledger = readLedger()): Worktree | undefined =>
  ledger.worktrees.find(({ path }) => isWithin(path, cwd));

export const versionOf = (ledger: Ledger, id: string | undefined): Version | undefined =>
  ledger.versions.find((version) => version.id === id);

export const tipOf = (ledger: Ledger, root: string): Version | undefined =>
  versionOf(ledger, ledger.tips.find((tip) => tip.root === root)?.version);

export function setTip(ledger: Ledger, root: string, version: string | undefined): void {
  ledger.tips = ledger.tips.filter((tip) => tip.root !== root);
  if (version) ledger.tips.push({ root, version });
}

/** A version and all that it came from, newest first. */
export function versionHistory(ledger: Ledger, version: Version | undefined): Version[] {
  const wanted = new Set([version?.id]);
  return ledger.versions.toReversed().filter(({ id, parents }) => {
    if (wanted.has(id)) for (const parent of parents) wanted.add(parent);
    return wanted.has(id);
  });
}

/** The newest version that both folders have taken in. */
export function sharedVersion(ledger: Ledger, one: string, other: string): Version | undefined {
  const ours = new Set(versionHistory(ledger, tipOf(ledger, one)));
  return versionHistory(ledger, tipOf(ledger, other)).find(
    (version) => version.tree && ours.has(version),
  );
}

/** New versions and tips, which a write makes true only when its files are all in place. */
export interface LedgerChange {
  versions: Version[];
  tips: Ledger['tips'];
  /** A worktree's record as it is to be. */
  worktree?: Worktree;
}

export function applyChange(ledger: Ledger, { versions, tips, worktree }: LedgerChange): void {
  if (worktree)
    ledger.worktrees = ledger.worktrees.map((old) => (old.path === worktree.path ? worktree : old));
  ledger.versions.push(...versions.filter(({ id }) => !versionOf(ledger, id)));
  for (const { root, version } of tips) setTip(ledger, root, version);
}

/** Makes a folder's history end at an earlier version again. */
export function returnTo(ledger: Ledger, root: string, id: string): LedgerChange {
  const earlier = versionOf(ledger, id);
  if (!earlier) return { versions: [], tips: [] };
  const [own, created_at] = [newId(), new Date().toISOString()];
  const version = {
    ...earlier,
    id: own,
    created_at,
    parents: [id],
    replaces: tipOf(ledger, root)?.id,
  };
  return { versions: [version], tips: [{ root, version: own }] };
}

export function newVersion(
  { common, tree, notes }: StoredFiles,
  parents: (Version | undefined)[],
  more: Pick<Version, 'commit' | 'foundation' | 'of' | 'onto'> = {},
): Version {
  const ids = parents.flatMap((parent) => parent?.id ?? []);
  return {
    id: newId(),
    common,
    tree,
    notes,
    parents: ids,
    ...more,
    created_at: new Date().toISOString(),
  };
}

export const storedIn = (version: Version | undefined): StoredFiles | undefined =>
  version?.tree ? { common: version.common, tree: version.tree, notes: version.notes } : undefined;

/** For a version that has all of its folder's commits under it, as a parent's has. */
export const onCommit = (commit: string | undefined): Pick<Version, 'commit' | 'foundation'> => ({
  commit,
  foundation: commit,
});
