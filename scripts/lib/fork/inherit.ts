import { basename, delimiter } from 'node:path';
import { agentOf, AGENTS } from '../agents/registry.ts';
import type { Caller } from '../conversation/caller.ts';
import { askForEnvironment } from '../conversation/mod-files.ts';
import type { Provider } from '../conversation/model.ts';
import type { Source } from '../live/source.ts';
import type { Live } from '../live/survey.ts';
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
    // `ps` cannot give back the arguments that we gave.
    isAsStored:
      processes.joinsWords &&
      Boolean(node?.launch && node.tag && node.tag === live?.pane?.tag && node.tag === id),
  });
}

/** The environment for a fork of this conversation. Where the system cannot give its own, it is asked. */
export async function environmentOf(
  { id, live, provider }: Source,
  caller?: Caller,
): Promise<Environment> {
  if (!live || !(processes.joinsWords || live.background))
    return environmentFor(live?.pid, provider);
  // A hook that cannot name its pane runs in a daemon, which has another client's variables.
  const isOwn =
    caller?.inHook && caller.conversation?.id === id && (caller.pane || live.background);
  const exact = isOwn
    ? (process.env as Environment)
    : live.report && (await askForEnvironment(live.pid));
  return exact ? inherit(exact, provider) : environmentFor(live.terminal ?? live.pid, provider);
}

export const environmentFor = (parentPid: number | undefined, provider?: Provider): Environment =>
  inherit(parentPid ? processes.environment(parentPid) : undefined, provider);

/** The parent's variables over the caller's, and the folders of both PATHs. */
function inherit(parent: Environment | undefined, provider?: Provider): Environment {
  const isAccount = (name: string): boolean =>
    Boolean(provider && agentOf(provider).accountVariables?.test(name));
  const own = Object.entries(process.env).filter(([name]) => !parent || !isAccount(name));
  const env = { ...Object.fromEntries(own), ...parent } as Environment;
  const folders = [parent?.PATH, process.env.PATH].flatMap((path) => path?.split(delimiter) ?? []);
  env.PATH = [...new Set(folders)].join(delimiter);
  const isInherited = (name: string): boolean =>
    name !== 'FORKMUX_CLIENT' &&
    !Object.values(AGENTS).some((agent) => agent.isOwnVariable(name, env));
  return Object.fromEntries(Object.entries(env).filter(([name]) => isInherited(name)));
}

/** The user may know an agent only by an alias. Then a conversation that is open shows where it is. */
function runningProgram(provider: Provider, parent: Live | undefined): string | undefined {
  const open = parent?.provider === provider ? [parent] : agentOf(provider).running([]);
  return open
    .flatMap(({ pid }) => processes.executable(pid) ?? [])
    .map((path) => (/^node/.test(basename(path)) ? undefined : findProgram(path)))
    .find(Boolean);
}

export function programFor(provider: Provider, env: Environment, parent?: Live): string {
  const { title, program, programVariable } = agentOf(provider);
  const wanted = process.env[programVariable] || env[programVariable];
  const path =
    findProgram(wanted || program, env.PATH) ?? (!wanted && runningProgram(provider, parent));
  if (path) return path;
  throw new ForkmuxError(
    'no_agent',
    wanted
      ? `${programVariable} names ${wanted}, which is not a program. Correct or unset it.`
      : `${program} is not on the PATH. Install ${title}, or name its program in ${programVariable}.`,
  );
}
