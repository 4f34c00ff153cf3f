import { agentOf } from '../agents/registry.ts';
import { ownHistory } from '../agents/seeds.ts';
import type { Caller } from '../conversation/caller.ts';
import { saveJson, sizeOf } from '../system/files.ts';
import { cachePath } from '../system/paths.ts';
import { startWorker } from '../system/workers.ts';
import type { CopyPlan, CopyRequest } from './copy.ts';
import type { MovePlan } from './move-plan.ts';

/** `bytes` is how much of the original had been written when the copy was asked for. */
type Work = { move: MovePlan } | { copy: CopyRequest; id: string; bytes: number };

/** What the worker is given. */
export type Deferred = Work & { caller: Caller; pid: number; since: number };

/** Leaves work for when this process has ended, and its conversation's transcript is complete. */
export function defer(work: Work, caller: Caller): void {
  const since = Date.now() - process.uptime() * 1000;
  const path = cachePath('deferred', `${process.pid}.json`);
  saveJson(path, { ...work, caller, pid: process.pid, since } satisfies Deferred);
  startWorker('deferred', [path]);
}

/** Inside its own hook, a transcript can lack a /rewind or the last reply. False if all is there. */
export function deferCopy({ fork }: CopyPlan, request: CopyRequest, caller: Caller): boolean {
  const { id, name, provider, source, fromOwnHook } = fork;
  const agent = agentOf(provider);
  const lagging = fromOwnHook && agent.seedCheck && ownHistory(agent, source.id, source.cwd);
  if (lagging) defer({ copy: { ...request, name }, id, bytes: sizeOf(lagging) }, caller);
  return Boolean(lagging);
}
