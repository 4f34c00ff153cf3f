import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import * as v from 'valibot';
import type { Address } from '../agents/filing.ts';
import { agentOf, DEFAULT_PROVIDER } from '../agents/registry.ts';
import { ownHistory } from '../agents/seeds.ts';
import { post } from '../conversation/inbox.ts';
import type { Provider } from '../conversation/model.ts';
import { liveIn } from '../live/survey.ts';
import { isSameFile } from '../system/files.ts';
import { dataPath } from '../system/paths.ts';
import { type Format, Store } from '../system/store.ts';
import { changeTree, readTree } from '../tree/file.ts';
import { moveCodeRecords } from './code-records.ts';
import type { Step } from './move-plan.ts';

/** A move under way. It is noted before the transcript changes, so the next move can finish it. */
interface Pending {
  /** Absent for the default agent. */
  provider?: Provider;
  from: Address;
  to: Address;
  /** Where each of its forks starts in the new file. */
  points: Record<string, number>;
}

const ADDRESS = v.object({ id: v.string(), cwd: v.string(), project: v.string() });

const PENDING = v.object({
  provider: v.optional(v.string()),
  from: ADDRESS,
  to: ADDRESS,
  points: v.record(v.string(), v.number()),
});

const FORMAT: Format<{ moves: Pending[] }> = {
  migrations: [],
  schema: v.object({ moves: v.array(PENDING) }),
  empty: () => ({ moves: [] }),
  damaged: 'damaged_records',
};

export const moveStore = (): Store<{ moves: Pending[] }> =>
  new Store(dataPath('moves.json'), FORMAT);

/** Moves a conversation that is not open. Call it, and `finishMoves`, under the lock for moves. */
export async function relocate({ id, provider, ...step }: Step, keepTime: boolean): Promise<void> {
  const agent = agentOf(provider);
  const filing = agent.filing!;
  const path = step.path ?? filing.fileOf(id, step.from);
  const project = filing.projectOf(step.to);
  const from = { id, cwd: step.from, project: path ? dirname(path) : project };
  const to = {
    id,
    cwd: step.to,
    project: isSameFile(from.project, project) ? from.project : project,
  };
  // An untouched fork opens from its seed, and a file of notices alone would stand in its way.
  const isUntouched = readTree().tree.has(id) && !ownHistory(agent, id, step.from);
  if (path && isUntouched) rmSync(path);
  if (!path || isUntouched) return follow({ from, to, points: {} });

  const steps = filing.relocation(from, to);
  const prepared = await steps.prepare(keepTime).catch((error: unknown) => {
    steps.discard();
    throw error;
  });
  const { tree } = readTree();
  const points = (tree.get(id)?.children ?? []).flatMap((child) => {
    const { point } = tree.get(child)!;
    return point && !point.path ? [[child, prepared.offsetOf(point.bytes)]] : [];
  });
  const pending: Pending = { from, to, points: Object.fromEntries(points) };
  if (provider !== DEFAULT_PROVIDER) pending.provider = provider;
  await moveStore().update(({ moves }) => moves.push(pending));
  try {
    steps.commit(prepared);
  } finally {
    await finish(pending);
  }
}

/** Completes each move that was cut short after its commit, and takes back the others. */
export async function finishMoves(): Promise<void> {
  for (const pending of moveStore().read().moves) {
    if (!liveIn([]).some(({ id }) => id === pending.to.id)) await finish(pending);
  }
}

async function finish(pending: Pending): Promise<void> {
  const { provider = DEFAULT_PROVIDER, from, to } = pending;
  const steps = agentOf(provider).filing!.relocation(from, to);
  if (steps.isCommitted()) {
    await follow(pending);
    steps.tidy();
  } else steps.rollBack();
  await moveStore().update((records) => {
    records.moves = records.moves.filter((other) => other.to.id !== to.id);
  });
  steps.discard();
}

/** Safe to run again. */
async function follow({ from, to, points }: Pending): Promise<void> {
  if (readTree().tree.has(to.id)) {
    await changeTree((tree) => {
      Object.assign(tree.get(to.id) ?? {}, { cwd: to.cwd });
      for (const [child, bytes] of Object.entries(points))
        Object.assign(tree.get(child) ?? {}, { point: { bytes } });
    });
  }
  await moveCodeRecords(from.cwd, to.cwd, [to.id]);
  post(
    to.id,
    `The user has moved this conversation from ${from.cwd} to ${to.cwd}. Earlier messages still name the old folder; work in the new one.`,
  );
}
