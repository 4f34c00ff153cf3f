import type { Provider } from './model.ts';

/** What is known of whoever ran a command. A tmux key knows only `pane`; a hook knows it all. */
export interface Caller {
  cwd: string;
  /** A tmux pane id, such as `%3`. */
  pane?: string;
  conversation?: {
    provider: Provider;
    id: string;
    /** The agent's process. */
    pid?: number;
    transcript?: string;
    permissionMode?: string;
  };
  /** The command was typed into the agent and runs in its hook or mod, with no terminal. */
  inHook?: boolean;
  /** It is the mod, so the conversation's files can be trusted, and the answer can be drawn. */
  viaMod?: boolean;
}
