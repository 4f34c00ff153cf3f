import { join } from 'node:path';
import { readText } from '../../system/files.ts';
import { ancestry, processes } from '../../system/processes.ts';
import {
  type HookInput,
  type HookProtocol,
  interruptionBy,
  passPrompt,
  toHookEvent,
} from '../hook.ts';
import { codexHome } from './files.ts';

export const isServer = (argv: string[]): boolean =>
  // `ps` runs the program and its subcommand together.
  argv.includes('app-server') || /codex\S* app-server$/.test(argv[0] ?? '');

/**
 * The pane of a command that Codex runs. The shared daemon gives every thread the `TMUX_PANE` of
 * the client that started it, so there the variable says nothing.
 */
export function paneUnderCodex(): string | undefined {
  const isShared = [...ancestry(process.ppid)].some((pid) => isServer(processes.argv(pid) ?? []));
  return (!isShared && process.env.TMUX_PANE) || undefined;
}

/** Codex took over the shape of Claude Code's hooks, but refuses an answer with a key too many. */
export const codexHook: HookProtocol = {
  read(text) {
    const input = JSON.parse(text) as HookInput;
    const { session_id: id, transcript_path, prompt = '' } = input;
    const event = toHookEvent(input, {
      // Only a command needs it, and finding it costs calls to `ps` on macOS.
      pane: /^\s*\$/.test(prompt) ? paneUnderCodex() : undefined,
      conversation: { provider: 'codex', id, transcript: transcript_path ?? undefined },
    });
    // A subagent's prompt comes with the id of the thread that runs it.
    return input.agent_id ? { ...event, kind: undefined } : event;
  },

  commandIn({ prompt }) {
    const [, name, typed = ''] = prompt.match(/^\s*\$([\w-]+)(?:\s+(.*))?$/s) ?? [];
    const command =
      name && readText(codexSkillFile(name))?.match(/<!-- forkmux: ([\w-]+) -->/)?.[1];
    return command ? { command, typed } : undefined;
  },

  block: (reason) => ({ decision: 'block', reason }),
  pass: passPrompt,
  interruptedAt: interruptionBy('"type":"turn_aborted"'),
};

export const skillsFolder = (): string => join(codexHome(), 'skills');
export const codexSkillFile = (name: string): string => join(skillsFolder(), name, 'SKILL.md');
