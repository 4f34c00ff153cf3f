import * as v from 'valibot';
import { dropDraft, isDraft, isWaiting, sendDraft, withdraw } from '../../conversation/inbox.ts';
import { addCheckpoint, CHECKPOINT, type Checkpoint } from '../checkpoints.ts';
import { applyChange, type LedgerChange, updateLedger, VERSION, WORKTREE } from '../ledger.ts';
import { MERGE, type MergeRecord, mergeStore } from '../merges.ts';
import { REWIND, type Rewind, rewindStore } from '../rewinds.ts';
import { DISCARD, type Discard, discardWorktree } from '../worktree/discard.ts';
import { BRANCH_MOVE, type BranchMove, moveBranch } from './branch.ts';

/** What becomes true once a write's files are all in place. Each part is safe to apply again. */
export interface Effects {
  discard?: Discard;
  branch?: BranchMove;
  ledger?: LedgerChange;
  merges?: RecordChange<MergeRecord>;
  rewinds?: RecordChange<Rewind>;
  checkpoint?: { conversation: string; files: Checkpoint };
  letters?: Letter[];
}

interface RecordChange<T> {
  add?: T;
  /** By id. */
  remove?: string[];
}

/** A draft in a conversation's inbox. */
export interface Letter {
  to: string;
  draft: string;
  /** A letter that this one takes back. If the model has not had that yet, it gets neither. */
  cancels?: string;
}

const text = v.string();
const remove = v.optional(v.array(text));

export const EFFECTS: v.GenericSchema<unknown, Effects> = v.object({
  discard: v.optional(DISCARD),
  branch: v.optional(BRANCH_MOVE),
  ledger: v.optional(
    v.object({
      versions: v.array(VERSION),
      tips: v.array(v.object({ root: text, version: text })),
      worktree: v.optional(WORKTREE),
    }),
  ),
  merges: v.optional(v.object({ add: v.optional(MERGE), remove })),
  rewinds: v.optional(v.object({ add: v.optional(REWIND), remove })),
  checkpoint: v.optional(v.object({ conversation: text, files: CHECKPOINT })),
  letters: v.optional(v.array(v.object({ to: text, draft: text, cancels: v.optional(text) }))),
});

export async function applyEffects(effects: Effects): Promise<void> {
  const { discard, ledger, merges, rewinds, checkpoint, letters = [] } = effects;
  if (effects.branch && !(await moveBranch(effects.branch))) return dropEffects(effects);
  if (ledger) await updateLedger((stored) => applyChange(stored, ledger));
  if (discard) await discardWorktree(discard);
  if (merges) await mergeStore().update((all) => (all.merges = changed(all.merges, merges)));
  if (rewinds) await rewindStore().update((all) => (all.rewinds = changed(all.rewinds, rewinds)));
  if (checkpoint) await addCheckpoint(checkpoint.conversation, checkpoint.files);
  for (const { to, draft, cancels } of letters) {
    if (cancels && isWaiting(to, cancels)) {
      dropDraft(to, draft);
      withdraw(to, cancels);
    } else if (isDraft(to, draft)) sendDraft(to, draft);
  }
}

export function dropEffects({ letters = [] }: Effects): void {
  for (const { to, draft } of letters) dropDraft(to, draft);
}

function changed<T extends { id: string }>(all: T[], { add, remove = [] }: RecordChange<T>): T[] {
  const kept = all.filter(({ id }) => id !== add?.id && !remove.includes(id));
  return add ? [...kept, add] : kept;
}
