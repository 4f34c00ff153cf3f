import type { Snapshot } from '../git/snapshots.ts';
import type { CheckpointUse } from '../history/limits.ts';
import { harmless, plural } from '../system/text.ts';
import { size } from './units.ts';

/** A snapshot as commands give it. */
export interface SnapshotView extends Omit<Snapshot, 'files' | 'history' | 'copy' | 'turn_id'> {
  /** Whether it holds the working files. */
  files: boolean;
  left_out: string[];
  /** Files changed while it was being saved. */
  overtaken: boolean;
}

export function snapshotView({ files, history, copy, turn_id, ...rest }: Snapshot): SnapshotView {
  return {
    ...rest,
    files: files !== undefined,
    left_out: files?.left_out ?? [],
    overtaken: Boolean(files?.overtaken),
  };
}

/** For `status`. */
export function checkpointRows(use: CheckpointUse): string[][] {
  const { count, conversations, bytes, max_bytes, days, snapshots, uncovered } = use;
  return [
    [
      'Checkpoints',
      `${count} in ${plural(conversations, 'conversation')}, ${size(bytes)} of ${size(max_bytes)}, kept for ${plural(days, 'day')}`,
    ],
    ...(uncovered ? [['', harmless(uncovered)]] : []),
    ['Snapshots', `${snapshots.count}, ${size(snapshots.bytes)}`],
  ];
}
