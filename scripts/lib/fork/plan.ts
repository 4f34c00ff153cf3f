import type { Point, Provider, Transcript } from '../conversation/model.ts';
import type { Repository } from '../git/repository.ts';
import type { EarlierFiles } from '../git/worktree/create.ts';
import type { LiveTree } from '../live/live-tree.ts';
import type { Source } from '../live/source.ts';
import type { PointFiles } from '../resolve/point.ts';
import type { Pane } from '../tmux/panes.ts';
import type { Facts } from '../tree/facts.ts';
import type { Launch, Mode } from '../tree/node.ts';
import type { Environment } from './inherit.ts';
import type { ForkRequest } from './request.ts';

/** Everything about a fork, decided before anything is changed. */
export interface ForkPlan {
  liveTree: LiveTree;
  id: string;
  name: string;
  provider: Provider;
  source: Source;
  start: PointPlan;
  route: RoutePlan;
  workspace: WorkspacePlan;
  mode: Mode;
  inPlace: boolean;
  /** The pane that the user is in, as far as is known. */
  here?: Pane;
  beside?: Pane;
  launch: Launch;
  parentLaunch: Launch;
  env: Environment;
  program: string;
  prompt?: string;
  briefing?: string;
  /** Made inside the source's own hook, as it stands now. */
  fromOwnHook: boolean;
}

/** The history that a fork starts from. */
export interface PointPlan {
  history?: Transcript;
  /** Absent for now. */
  point?: Point;
  turn?: number;
  /** The files at that point, where they were saved. */
  files?: PointFiles;
}

export type RouteParts = Pick<ForkPlan, 'id' | 'source' | 'start' | 'provider' | 'workspace'>;

/** How the history reaches a fork. `--dry-run` prints it. */
export interface RoutePlan {
  kind: NonNullable<ForkRequest['route']>;
  /** What the fork's model is given, where that is not the parent's own transcript. */
  packet?: string;
  records?: number;
  characters?: number;
  /** How many secrets. */
  masked?: number;
  history_file?: string;
  notes: string[];
  /** More options for the fork's agent. */
  options?: string[];
  /** Writes whatever the route needs. */
  carry(): Carried;
}

/** The history for the fork's agent to start from, in that agent's own format. */
export interface Carried {
  history?: Transcript;
  point?: Point;
  briefing?: string;
  /** Called when the history has been seeded, or has failed to be. */
  done(): void;
}

/** Where a fork works. Plain data, which `--dry-run` prints. */
export type WorkspacePlan = { kind: 'shared' | 'folder'; cwd: string } | WorktreePlan;

export interface WorktreePlan {
  kind: 'worktree';
  cwd: string;
  path: string;
  branch: string;
  repository: Repository;
  /** Absent for the files as they are now. */
  files?: EarlierFiles;
  /** The ref that those are of. */
  base?: string;
}

export interface Workspace {
  /** For the fork's model. */
  briefing?: string;
  /** For a user who is taken to the fork, and so does not see the notes. */
  notice?: string;
  /** For the user. */
  notes: string[];
  /** The plan's, with paths that lead into the workspace. */
  launch?: Launch;
  env?: Environment;
  /** What `queue` shows of a worktree until its first turn. */
  work?: Facts['work'];
  undo(): Promise<void>;
}
