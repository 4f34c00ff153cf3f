import { delimiter } from 'node:path';
import { agentOf, AGENTS } from '../agents/registry.ts';
import type { Caller } from '../conversation/caller.ts';
import type { Provider } from '../conversation/model.ts';
import type { Source } from '../live/source.ts';
import { ForkmuxError } from '../system/errors.ts';
import { processes } from '../system/processes.ts';
import { findProgram } from '../system/programs.ts';
import { screenOf } from '../tmux/panes.ts';
import type { Launch } from '../tree/node.ts';

export type Environment = Record<string, string>;

/** The model, effort, permissions and options that a conversation has at this moment. */
export async function currentLaunch(
  { provider, id, transcript, live, node }: Source,
  caller?: Caller,
): Promise<Launch> {
  const told = caller?.conversation?.id === id ? caller.conversation : undefined;
  const screen =
    live?.pane && !(told?.permissionMode ?? live.report?.permissionMode)
      ? await screenOf(live.pane)
      : undefined;
  return agentOf(provider).launchOf({
    history: transcript?.path,
    running: live,
    screen,
    told,
    stored: node?.launch,
  });
}

/** The parent's variables over the caller's, and the folders of both PATHs. */
export function environmentFor(parentPid: number | undefined): Environment {
  const parent = parentPid ? processes.environment(parentPid) : undefined;
  const env = { ...process.env, ...parent } as Environment;
  const folders = [parent?.PATH, process.env.PATH].flatMap((path) => path?.split(delimiter) ?? []);
  env.PATH = [...new Set(folders)].join(delimiter);
  const isInherited = (name: string): boolean =>
    name !== 'FORKMUX_CLIENT' &&
    !Object.values(AGENTS).some((agent) => agent.isOwnVariable(name, env));
  return Object.fromEntries(Object.entries(env).filter(([name]) => isInherited(name)));
}

export function programFor(provider: Provider, env: Environment): string {
  const { title, program, programVariable } = agentOf(provider);
  const wanted = process.env[programVariable] || env[programVariable];
  const path = findProgram(wanted || program, env.PATH);
  if (path) return path;
  throw new ForkmuxError(
    'no_agent',
    wanted
      ? `${programVariable} names ${wanted}, which is not a program. Correct or unset it.`
      : `${program} is not on the PATH. Install ${title}, or name its program in ${programVariable}.`,
  );
}
