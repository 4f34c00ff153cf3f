import { OLDER_NAME } from '../../../mod/protocol.ts';
import type { Change } from '../system/owned-files.ts';
import type { Mode } from '../tree/node.ts';

/** A slash command may wait for forks or run the user's checks. */
export const COMMAND_SECONDS = 3600;

export interface SlashCommand {
  /** What is typed after the slash. */
  slash: string;
  /** The forkmux command that it runs. */
  name: string;
  summary: string;
  arguments?: { usage: string; text?: boolean }[];
}

type Spelled = Omit<SlashCommand, 'slash'> & {
  slashes: string[];
  aliases?: string[];
  classic?: string;
};

/** A command under each of its slash names. One that does not follow the rule says which does. */
export function spellingsOf({ slashes, ...command }: Spelled): SlashCommand[] {
  const ruled = [command.name, ...(command.aliases ?? [])].map((name) => `fork-${name}`);
  return slashes.map((slash) => ({
    ...command,
    slash,
    summary: ruled.includes(slash) ? command.summary : OLDER_NAME + ruled[0],
  }));
}

/** An agent's share of `install` and `doctor`. */
export interface AgentSetup {
  /** In the order of installing. */
  parts: Part[];
  /** Whether its program can be forked. `isOnlyAgent` says that no other is installed. */
  checkProgram(isOnlyAgent: boolean): Verdict | Promise<Verdict>;
  /** Checks by name, for when `install` has not been run, as a plugin needs none. */
  checksWithoutInstall?(cwd: string): Checks;
  /** The files that make the package a plugin of its client, by their paths in it. An object is JSON. */
  pluginFiles?(commands: SlashCommand[]): Record<string, string | object>;
}

/** One thing that the installer sets up. Its functions only plan: they change nothing. */
export interface Part {
  /** As `doctor` lists it. */
  name: string;
  /** What differs from a complete installation. Nothing, the second time. */
  install(options: InstallOptions): Change[];
  uninstall(): Change[];
  /** Whether forking fails while this change is still to be made. */
  isVital?(change: Change): boolean;
  /** What `doctor` says once all of it is in place, if there is more to check than that. */
  check?(context: { cwd: string; env: Record<string, string> }): Verdict | Promise<Verdict>;
}

/** A choice that is left out stays as the last installation made it. */
export interface InstallOptions {
  commands: Spelled[];
  mode?: Mode;
  classicNames?: boolean;
  tmux?: boolean;
}

/** A warning limits something; a failure stops forking. */
export type Verdict =
  | { status: 'ok'; detail: string }
  | { status: 'warning' | 'failed'; detail: string; cure?: string };

export type Checks = Record<string, () => Verdict | Promise<Verdict>>;

export type Finding = Verdict & { name: string };

export const ok = (detail: string): Verdict => ({ status: 'ok', detail });
export const warning = (detail: string, cure: string): Verdict => ({
  status: 'warning',
  detail,
  cure,
});
export const failure = (detail: string, cure: string): Verdict => ({
  status: 'failed',
  detail,
  cure,
});
