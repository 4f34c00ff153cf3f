import { renameSync, rmSync } from 'node:fs';
import type { Point } from '../../conversation/model.ts';
import type { Address } from '../filing.ts';
import { rewrite } from '../jsonl/rewrite.ts';
import { pathEdits } from './path-fields.ts';
import { copyBelongings, fileAt, removeBelongings } from './side-files.ts';

export async function copyConversation(
  history: { path: string; bytes?: number },
  from: Address,
  to: Address,
): Promise<{ point: Point; undo(): void }> {
  const draft = `${fileAt(to)}.draft`;
  const undo = (): void => {
    for (const path of [fileAt(to), draft]) rmSync(path, { force: true });
    removeBelongings(to);
  };
  try {
    const { bytes } = await rewrite(history.path, draft, pathEdits(from, to), history.bytes);
    await copyBelongings(from, to);
    renameSync(draft, fileAt(to));
    return { point: { bytes }, undo };
  } catch (error) {
    undo();
    throw error;
  }
}
