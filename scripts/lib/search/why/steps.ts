/** A folder's history as its checkpoints saw it, whichever conversations made them. */
import { existsSync } from 'node:fs';
import {
  type Checkpoint,
  checkpointedConversations,
  readCheckpoints,
} from '../../git/checkpoints.ts';
import type { Checkout } from '../../git/project.ts';
import { bestEffort } from '../../system/errors.ts';
import type { Index } from '../store/database.ts';

export type Recorded = Checkpoint & { conversation: string };

/** Two checkpoints in a row of one folder, whose files differ. */
export type Step = readonly [from: Recorded, to: Recorded];

/**
 * The checkpoints of all a repository's worktrees, oldest first, less those of conversations that
 * began after `until`. A repository that is gone may be this one under its old name.
 */
export function checkpointsOf(index: Index, checkout: Checkout, until: number): Recorded[] {
  const ids = checkpointedConversations();
  const rows = index.json<[id: string, project: string | null, createdAt: string][]>(
    `SELECT json_group_array(json_array(id, project, created_at)) FROM conversations
     WHERE id IN (SELECT value FROM json_each(?))`,
    JSON.stringify(ids),
  );
  const mayBe = (own: string, path: string): boolean => path === own || !existsSync(path);
  const unrelated = new Set(
    rows.flatMap(([id, project, createdAt]) =>
      Date.parse(createdAt) > until || (project && !mayBe(checkout.project, project)) ? id : [],
    ),
  );
  return ids
    .filter((id) => !unrelated.has(id))
    .flatMap((conversation) =>
      (bestEffort(() => readCheckpoints(conversation)) ?? []).map((each) => ({
        ...each,
        conversation,
      })),
    )
    .filter(({ common }) => mayBe(checkout.common, common))
    .sort((a, b) => a.at - b.at);
}

/** One that was overtaken shows the files of no single moment, so a step passes over it. */
export function stepsOf(checkpoints: Recorded[]): Step[] {
  const latest = new Map<string, Recorded>();
  const steps: Step[] = [];
  for (const to of checkpoints.filter(({ overtaken }) => !overtaken)) {
    const from = latest.get(to.root);
    if (from?.common === to.common && from.tree !== to.tree) steps.push([from, to]);
    latest.set(to.root, to);
  }
  return steps;
}

/** The end of a turn mostly names the files that changed, which spares asking git. */
export const mayChange = ([, { written }]: Step, paths: Set<string>): boolean =>
  !written || Object.keys(written).some((path) => paths.has(path));
