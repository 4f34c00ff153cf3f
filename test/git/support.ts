import fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { worktreeAt } from '../../scripts/lib/git/ledger.ts';
import { planMerge, planUndo } from '../../scripts/lib/git/merge.ts';
import { findRepository } from '../../scripts/lib/git/repository.ts';
import { sideAt } from '../../scripts/lib/git/sides.ts';
import { changesIn } from '../../scripts/lib/git/work/work.ts';
import { createWorktree, placeFor } from '../../scripts/lib/git/worktree/create.ts';
import { contentsOf, removeWorktree } from '../../scripts/lib/git/worktree/removal.ts';
import { withWriter } from '../../scripts/lib/git/write/writer.ts';
import { folderAt, repositoryAt } from '../support/repository.ts';

export const project = (files) =>
  repositoryAt(fs.mkdtempSync(join(homedir(), "my app's $(x) ")), files);

export async function fork(parent, name = 'job', request = {}) {
  const repository = await findRepository(parent.root);
  const place = await placeFor(repository, name);
  await createWorktree(repository, { name, ...place, ...request });
  return folderAt(place.path);
}

export const planOf = async (target, source, part) =>
  planMerge(await findRepository(target.root), await sideAt(source.root), part);

export const apply = (plan) =>
  withWriter(plan.target.common, (write) => write({ what: 'a test', plan, ledger: plan.ledger }));

/** Merges unless something is in the way, or `conflicts` asks for markers. */
export async function merge(target, source, { conflicts = false, ...part } = {}) {
  const plan = await planOf(target, source, part);
  if (conflicts || plan.obstacles.length + plan.conflicts.length === 0) await apply(plan);
  return { ...plan, paths: plan.changes.paths.map(({ path }) => path) };
}

export async function undo(repo, { versions }, exactly = false) {
  const plan = await planUndo(await findRepository(repo.root), [versions], exactly);
  if (plan.conflicts.length === 0) await apply(plan);
  return plan;
}

export const ownWork = async (folder) =>
  (await changesIn(folder.root)).paths.map(({ path }) => path);
export const holdings = (folder) => contentsOf(worktreeAt(folder.root));
export const remove = (folder) => removeWorktree(worktreeAt(folder.root), () => true);
