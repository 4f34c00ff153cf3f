import type { Point, Provider } from '../conversation/model.ts';

export const MODES = ['session', 'window', 'pane'] as const;
export type Mode = (typeof MODES)[number];

export type State = 'starting' | 'busy' | 'waiting' | 'idle' | 'failed' | 'stopped';

/** A conversation in the tree. Up to `pane_id` the keys are get-forked's; unknown keys are kept. */
export interface Node {
  /** The conversation's id, and the node's key in forks.json. */
  id: string;
  name: string;
  parent: string | null;
  children: string[];
  created_at: string;
  cwd: string;
  mode: Mode;
  pane_id: string | null;

  provider: Provider;
  /** The socket of the tmux server that `pane_id` belongs to. */
  socket?: string;
  /** Which run of that server. */
  server?: string;
  /** The name of a root's tmux session, for `restore`. */
  session?: string;
  /** The `@forkmux_id` of the pane that forkmux opened for it. */
  tag?: string;
  /** The agent's process, by which the node follows /clear and /resume. */
  process?: string;
  /** The conversations that it held before those. */
  earlier_ids?: string[];
  /** It took its parent's pane rather than opening beside it. */
  in_place?: boolean;
  /** Its client last ran it in the background. */
  background?: boolean;
  /** Where in the parent's transcript it was forked. */
  point?: Point;
  /** How its agent was started, so that it reopens in the same way. */
  launch?: Launch;
  /** When it was last started, if that was with a prompt: ISO 8601. */
  prompted_at?: string;
  /** Where the user was when `to` opened it, until `back` has taken them there. */
  came_from?: { conversation?: string; pane_id?: string; server?: string };
  closed_at?: string;
  /** Its pane was ended by hand while tmux lived on, so `restore` leaves it. */
  ended?: boolean;
  /** It was only seen in tmux, and leaves the tree when it ends, unless it is forked or named. */
  seen?: boolean;
  /** The name that it was made with, which its worktree keeps. */
  first_name?: string;
  /** The name that its client last had for it, by which a /rename is noticed. Empty for none yet. */
  client_name?: string;
}

export interface Launch {
  model?: string;
  effort?: string;
  /** In the agent's own terms. */
  permissionMode?: string;
  /** The other options that the agent was started with. */
  options: string[];
  /** When it was started so: ISO 8601. */
  at?: string;
}

/** A node as commands give it. */
export interface NodeView extends Pick<
  Node,
  'id' | 'name' | 'parent' | 'provider' | 'mode' | 'pane_id' | 'cwd' | 'created_at'
> {
  state: State;
  closed: boolean;
  /** What a `waiting` agent waits for, or a `failed` one's last output. */
  detail?: string;
}
