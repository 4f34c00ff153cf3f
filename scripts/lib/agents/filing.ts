import type { Point, Transcript } from '../conversation/model.ts';
import type { Rewritten } from './jsonl/rewrite.ts';

/** How a client files conversations under the folders that they are held in. */
export interface Filing {
  /** Where it keeps the conversations held in `cwd`. */
  projectOf(cwd: string): string;
  /** A conversation's own file, even one that holds only notices. */
  fileOf(id: string, cwd?: string): string | undefined;
  /** Those that may be held in a folder or under it. Only their records can tell. */
  transcriptsUnder(folder: string): Transcript[];
  isFiledUnder(transcript: Transcript, cwd: string): boolean;
  /** Files a history as another conversation, which the client then finds as it finds its own. */
  copy(
    history: { path: string; bytes?: number },
    from: Address,
    to: Address,
  ): Promise<{ point: Point; undo(): void }>;
  relocation(from: Address, to: Address): Relocation;
}

/** A conversation, the folder that it is held in, and the project folder that it is filed under. */
export interface Address {
  id: string;
  cwd: string;
  project: string;
  /** As in the archive, each of its files is gzipped. */
  packed?: boolean;
}

/** The steps of a move. Between any two, the client finds the conversation whole, and only once. */
export interface Relocation {
  /** Writes and verifies all that is new, where the client does not look. */
  prepare(keepTime: boolean): Promise<Rewritten>;
  commit(prepared: Rewritten): void;
  /** Only meaningful once `prepare` has succeeded, and until `discard`. */
  isCommitted(): boolean;
  /** Takes back a commit that was cut short. */
  rollBack(): void;
  discard(): void;
  /** Removes what is left in the old place. */
  tidy(): void;
}
