import type { Snapshot } from '../git/snapshots.ts';

/** A snapshot as commands give it. */
export interface SnapshotView extends Omit<Snapshot, 'files' | 'history' | 'turn_id'> {
  /** Whether it holds the working files. */
  files: boolean;
  left_out: string[];
}

export function snapshotView({ files, history, turn_id, ...rest }: Snapshot): SnapshotView {
  return { ...rest, files: files !== undefined, left_out: files?.left_out ?? [] };
}
