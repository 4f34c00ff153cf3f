// What the mod and the program say to each other. The program imports this too.

/** One line of JSON to `forkmux mod`. */
export type Request =
  | { type: 'events'; events: ModEvent[] }
  | { type: 'letters' }
  /** Sends the client's variables to whoever listens at that path. They are never stored. */
  | { type: 'environment'; to: string }
  /** A slash command as it was typed. `complete` has it only as far as the cursor. */
  | { type: 'complete'; line: string }
  | { type: 'command'; line: string; columns: number };

/** Events wait to be passed on, so `at` says when each happened. */
export type ModEvent = { at?: number } & (
  | { kind: 'start'; source: string }
  | { kind: 'prompt'; prompt: string }
  | { kind: 'stop' }
  | { kind: 'renamed' }
  | { kind: 'state'; state: 'idle' | 'busy' | 'waiting'; detail?: string }
);

/** One line of JSON back. A live command sends another whenever its answer changes. */
export interface Reply {
  /** The user has a command of their own by that name. */
  foreign?: true;
  lines?: Line[];
  failed?: boolean;
  choices?: Choice[];
  live?: boolean;
  /** Arguments to run forkmux with, on the client's terminal. */
  terminal?: string[];
  suggestions?: { text: string; description?: string }[];
  /** For the model, with the prompt. */
  context?: string[];
  warning?: string;
}

/** Where `rest` is too long, it wraps under its own start. */
export interface Line {
  lead: Span[];
  rest: Span[];
}

export interface Span {
  text: string;
  bold?: boolean;
  dimColor?: boolean;
  color?: string;
}

export interface Choice {
  label: Span[];
  /** Each is a slash command. */
  actions: { label: string; line: string }[];
}

/** `clients/<pid>.json` in the cache: what a running client says of itself. */
export interface Report {
  id: string;
  /** Milliseconds since the epoch. */
  at: number;
  /** As the user chose it, such as `opusplan`. */
  model?: string;
  /** What `--agent` named. */
  agent?: string;
  /** The deny rules that no settings file holds. */
  denied?: string[];
  /** The allow rules of its command line. */
  allowed?: string[];
  permissionMode?: string;
  /** The client's estimate of what the conversation has cost, in US dollars. */
  cost?: number;
  /** The last message. Null while there is none. */
  last: string | null;
  /** When it was rewound to its very start, which the transcript does not show until the next prompt. */
  emptiedAt?: number;
}

/** A file in `clients/<pid>/`, which the mod takes once. */
export type Mail = { environmentTo: string } | { notice: string } | { id: string; submit: string };

/** The oldest Claude Code known to have all that the mod calls. Before it, the hooks answer. */
export const OLDEST_CLIENT = '2.1.340';

/** Starts the description of a command that the menu leaves out. It still runs when typed. */
export const OLDER_NAME = 'Another name for ';
