import { basename, dirname, join } from 'node:path';
import { readText } from '../../system/files.ts';
import { claudeHome } from '../../system/paths.ts';
import {
  type HookInput,
  type HookProtocol,
  interruptionBy,
  passPrompt,
  toHookEvent,
} from '../hook.ts';
import { seedCheck } from './check-seed.ts';

export const claudeHook: HookProtocol = {
  read(text) {
    const input = JSON.parse(text) as HookInput;
    return toHookEvent(input, {
      pane: process.env.TMUX_PANE || undefined,
      conversation: {
        provider: 'claude',
        id: idOf(input),
        pid: Number(process.env.CLAUDE_PID) || undefined,
        transcript: input.transcript_path ?? undefined,
        permissionMode: input.permission_mode,
      },
    });
  },

  commandIn({ prompt, caller }, commands) {
    const [, plugin, name, typed = ''] =
      prompt.match(/^\s*\/(forkmux:)?([\w-]+)(?:\s+(.*))?$/s) ?? [];
    if (!name) return undefined;
    const file = plugin ? undefined : commandText(name, caller.cwd);
    const shipped = plugin || process.env.CLAUDE_PLUGIN_ROOT ? commands[name] : undefined;
    const command = file === undefined ? shipped : file.match(/<!-- forkmux: ([\w-]+) -->/)?.[1];
    return command ? { command, typed } : undefined;
  },

  block: (reason) => ({
    decision: 'block',
    reason,
    hookSpecificOutput: { hookEventName: 'UserPromptSubmit', suppressOriginalPrompt: true },
  }),

  pass: passPrompt,
  interruptedAt: interruptionBy('"text":"[Request interrupted by user'),
};

/** As a fork starts, an older client gives its parent's id. The fork's own is in a variable. */
function idOf({ hook_event_name, session_id }: HookInput): string {
  const own = process.env.CLAUDE_ENV_FILE?.split('/').at(-2);
  return hook_event_name === 'SessionStart' && own && seedCheck.isMarked(own) ? own : session_id;
}

/** The file that a slash command stands for. A command of the user's own is left to them. */
function commandText(name: string, cwd: string): string | undefined {
  const folders: string[] = [];
  for (let at = process.env.CLAUDE_PROJECT_DIR ?? cwd; basename(at); at = dirname(at)) {
    folders.push(join(at, '.claude'));
  }
  for (const folder of [...folders, claudeHome()]) {
    const text =
      readText(join(folder, 'skills', name, 'SKILL.md')) ??
      readText(join(folder, 'commands', `${name}.md`));
    if (text !== undefined) return text;
  }
  return undefined;
}
