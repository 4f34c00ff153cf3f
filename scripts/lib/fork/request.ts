import type { Provider } from '../conversation/model.ts';
import type { Mode } from '../tree/node.ts';

export const ROUTES = ['native', 'direct', 'selector'] as const;

/** What a fork is asked to be. Every command that forks only fills this in. */
export interface ForkRequest {
  /** Without a name, a free one is made from `nameLike`, or `fork-1`, `fork-2`… */
  name?: string;
  nameLike?: string;
  prompt?: string;

  /** A node's name, an id, an id's start or a pane id. By default, the caller's conversation. */
  from?: string;
  /** A turn's number or a snapshot's name. By default, now. */
  at?: string;

  mode?: Mode;
  /** Take the caller's pane, whose program goes on out of sight. */
  inPlace?: boolean;
  /** The pane to open beside, if not the caller's. */
  beside?: string;
  /** Take the user there. */
  go?: boolean;

  dir?: string;
  worktree?: boolean;
  /** Start its worktree from this git ref, not from the parent's files. */
  base?: string;

  agent?: Provider;
  route?: (typeof ROUTES)[number];
  budget?: number;
  model?: string;
  permissionMode?: string;

  /** More for the fork's model to know from the start. */
  briefing?: string;
  /** It is only planned, so nothing may be sent to a model. */
  dryRun?: boolean;
}
