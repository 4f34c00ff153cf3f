import type { Caller } from '../conversation/caller.ts';
import { withLock } from '../system/lock.ts';
import { dataPath, isWithin } from '../system/paths.ts';
import { startWorker } from '../system/workers.ts';
import { changeTree } from '../tree/file.ts';
import { moveCodeRecords } from './code-records.ts';
import { defer } from './deferred.ts';
import { makeDestination } from './destination.ts';
import { whileStopped } from './interrupt.ts';
import { type Memory, moveMemory } from './memory.ts';
import { type MovePlan, type MoveRequest, planMove, type Step } from './move-plan.ts';
import { finishMoves, relocate } from './relocate.ts';

export type Moved = Omit<MovePlan, 'conversations'> & {
  conversations: Omit<Step, 'provider'>[];
  memory: Memory;
};

export function movedView(plan: MovePlan, memory: Memory): Moved {
  return {
    ...plan,
    conversations: plan.conversations.map(({ provider, ...step }) => step),
    memory,
  };
}

/**
 * Moves a conversation, or all of a project, to another folder under the same id. One that is open
 * ends its turn first, and opens again in its pane. The caller's own moves once this has returned.
 */
export async function move(request: MoveRequest, caller: Caller): Promise<Moved> {
  await alone(finishMoves);
  const plan = await planMove(request, caller);
  makeDestination(plan.to);
  const memory = moveMemory(plan, request.withMemory);
  if (plan.deferred) defer({ move: plan }, caller);
  else await performMove(plan);
  return movedView(plan, memory);
}

export async function performMove(plan: MovePlan): Promise<void> {
  for (const step of plan.conversations)
    await whileStopped(step, () => alone(() => relocate(step, plan.project)));
  if (plan.conversations.length > 0)
    startWorker(
      'moved',
      plan.conversations.map(({ id }) => id),
    );
  if (!plan.project) return;

  // Such a thread resumes in whichever folder it is given.
  await changeTree((tree) => {
    for (const node of plan.codex_threads.flatMap((id) => tree.get(id) ?? [])) {
      if (isWithin(plan.from, node.cwd)) node.cwd = plan.to + node.cwd.slice(plan.from.length);
    }
  });
  await moveCodeRecords(plan.from, plan.to, plan.codex_threads);
}

const alone = (work: () => Promise<void>): Promise<void> => withLock(dataPath('moving'), work);
