import type { Caller } from '../conversation/caller.ts';
import { parseJson } from '../system/files.ts';

/** How one vendor's client talks to a hook. This is on the path of every prompt: keep it small. */
export interface HookProtocol {
  read(input: string): HookEvent;
  /** The forkmux command that a prompt asks for. `commands` has each one by its slash name. */
  commandIn(
    event: HookEvent,
    commands: Record<string, string>,
  ): { command: string; typed: string } | undefined;
  /** The answer that shows text to the user, and keeps both it and the prompt from the model. */
  block(text: string): unknown;
  /** The answer that gives the model `context` along with the prompt, and shows the user `warning`. */
  pass(said: { context?: string; warning?: string }): unknown;
  /** When the user interrupted a turn, if this line of a transcript says that they did. */
  interruptedAt?(line: string): number | undefined;
}

export interface HookEvent {
  kind: 'start' | 'prompt' | 'stop' | 'end' | undefined;
  caller: Caller;
  prompt: string;
  /** Why a conversation started: `startup`, `resume`, `fork`, `clear` or `compact`. Or why it ended. */
  source?: string;
  /** When it happened, in milliseconds since the epoch, if that was before this process began. */
  at?: number;
}

/** What Claude Code sends a hook, and so do the clients that took over its shape. */
export interface HookInput {
  hook_event_name: string;
  session_id: string;
  transcript_path?: string | null;
  cwd: string;
  permission_mode?: string;
  prompt?: string;
  source?: string;
  reason?: string;
  agent_id?: string;
}

const KINDS: Record<string, HookEvent['kind']> = {
  UserPromptSubmit: 'prompt',
  SessionStart: 'start',
  Stop: 'stop',
  SessionEnd: 'end',
};

export function toHookEvent(
  input: HookInput,
  known: Pick<Caller, 'conversation' | 'pane'>,
): HookEvent {
  const { hook_event_name, cwd, prompt = '', source = input.reason } = input;
  return { kind: KINDS[hook_event_name], caller: { cwd, inHook: true, ...known }, prompt, source };
}

export const passPrompt: HookProtocol['pass'] = ({ context, warning }) => ({
  systemMessage: warning,
  hookSpecificOutput: context
    ? { hookEventName: 'UserPromptSubmit', additionalContext: context }
    : undefined,
});

/** For a client that marks an interruption with a record that holds this text. */
export const interruptionBy =
  (mark: string): HookProtocol['interruptedAt'] =>
  (line) =>
    line.includes(mark)
      ? Date.parse(parseJson<{ timestamp: string }>(line)?.timestamp ?? '')
      : undefined;
