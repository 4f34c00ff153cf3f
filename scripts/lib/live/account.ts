import { agentOf, AGENTS } from '../agents/registry.ts';
import { ForkmuxError } from '../system/errors.ts';
import { realPath } from '../system/files.ts';
import { inspector } from '../system/inspect.ts';
import { dataPath, isWithin } from '../system/paths.ts';
import { processes } from '../system/processes.ts';
import { listPanes } from '../tmux/panes.ts';
import type { Source } from './source.ts';
import { liveIn } from './survey.ts';

/** The conversation belongs to another config folder of its agent. The command is run again in that one. */
export class OtherAccount extends ForkmuxError {
  constructor(
    readonly variable: string,
    readonly home: string | undefined,
  ) {
    super(
      'other_account',
      `That conversation belongs to another account. Run this with ${variable}=${home ?? ''}.`,
    );
  }
}

export function refuseOtherAccount({ provider, transcript }: Source): void {
  const { homeVariable, homeOf, transcriptFolders } = agentOf(provider);
  const path = transcript?.path ?? '';
  const home = homeOf?.(path);
  const isOwn = [dataPath(), ...transcriptFolders()].some((folder) =>
    isWithin(realPath(folder), realPath(path)),
  );
  if (home && homeVariable && !isOwn) throw new OtherAccount(homeVariable, home);
}

export function useAccount({ variable, home }: Pick<OtherAccount, 'variable' | 'home'>): void {
  // A client keeps some files elsewhere once the variable is set, even to its usual folder.
  delete process.env[variable];
  const agent = Object.values(AGENTS).find(({ homeVariable }) => homeVariable === variable)!;
  if (home && !agent.transcriptFolders().some((folder) => isWithin(home, folder)))
    process.env[variable] = home;
}

/** A tmux key runs with the server's variables, so the account is taken from the client in its pane. */
export async function useAccountOfPane(id: string): Promise<void> {
  const panes = await listPanes().catch(() => []);
  const pane = panes.find((pane) => pane.id === id);
  if (!pane || liveIn(panes).some((live) => live.pane === pane)) return;
  for (const { program, homeVariable: variable } of Object.values(AGENTS)) {
    const [client] = inspector.find(program, [pane.pid]);
    const env = client && processes.environment(client.pid);
    if (!variable || !env) continue;
    if (env[variable]) process.env[variable] = env[variable];
    else delete process.env[variable];
  }
}
