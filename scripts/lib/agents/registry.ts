import type { Caller } from '../conversation/caller.ts';
import type { Provider } from '../conversation/model.ts';
import { ForkmuxError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import type { Agent, FrontEnd } from './agent.ts';
import { claude } from './claude/agent.ts';
import { codex } from './codex/agent.ts';
import { t3 } from './t3/threads.ts';

/** Every agent, by the name that is typed after `--agent` and stored. The first is the default. */
export const AGENTS: Record<Provider, Agent> = { claude, codex };

/** The program that runs these agents under ids of its own. */
export const FRONT_END: FrontEnd = t3;

export const PROVIDERS: Provider[] = Object.keys(AGENTS);
export const DEFAULT_PROVIDER: Provider = PROVIDERS[0]!;

export function agentOf(provider: Provider): Agent {
  if (Object.hasOwn(AGENTS, provider)) return AGENTS[provider]!;
  throw new ForkmuxError(
    'unknown_agent',
    `This forkmux knows ${PROVIDERS.join(' and ')}, but no agent "${oneLine(provider)}". Update forkmux.`,
  );
}

/** The caller of this process, by the variables that tmux and the agents set for commands. */
export function callerFromEnvironment(): Caller {
  const caller: Caller = { cwd: process.cwd(), pane: process.env.TMUX_PANE || undefined };
  for (const agent of Object.values(AGENTS)) {
    const known = agent.caller();
    if (known) return { ...caller, ...known };
  }
  return caller;
}
