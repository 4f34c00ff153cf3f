import fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { worktreeAt } from '../../scripts/lib/git/ledger.ts';
import { applyMerge, countAsMerged, planMerge } from '../../scripts/lib/git/merge.ts';
import { contentsOf, removeWorktree } from '../../scripts/lib/git/removal.ts';
import { findRepository } from '../../scripts/lib/git/repository.ts';
import { sideAt } from '../../scripts/lib/git/versions.ts';
import { createWorktree, placeFor } from '../../scripts/lib/git/worktree.ts';
import { folderAt, repositoryAt } from '../support/repository.ts';

export const project = (files) =>
  repositoryAt(fs.mkdtempSync(join(homedir(), "my app's $(x) ")), files);

export async function fork(parent, name = 'job', request = {}) {
  const repository = await findRepository(parent.root);
  const place = await placeFor(repository, name);
  await createWorktree(repository, { name, ...place, ...request });
  return folderAt(place.path);
}

/** Merges unless something is in the way, or `conflicts` asks for markers. */
export async function merge(target, source, { conflicts = false } = {}) {
  const plan = await planMerge(await findRepository(target.root), await sideAt(source.root));
  let versions;
  if (plan.obstacles.length === 0 && (conflicts || plan.conflicts.length === 0)) {
    await applyMerge(plan, async (given) => void (versions = given));
    await countAsMerged(target.root, versions);
  }
  return { ...plan, versions, paths: plan.changes.paths.map(({ path }) => path) };
}

export const holdings = (folder) => contentsOf(worktreeAt(folder.root));
export const remove = (folder) => removeWorktree(worktreeAt(folder.root), () => true);
