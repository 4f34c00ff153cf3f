import { agentOf, DEFAULT_PROVIDER } from '../agents/registry.ts';
import type { Caller } from '../conversation/caller.ts';
import type { Provider } from '../conversation/model.ts';

/** A command as this caller would type it: in Claude Code, in Codex or in a shell. */
export function asTyped({ inHook, conversation }: Caller, name: string, slash: string): string {
  if (!inHook || !conversation) return `forkmux ${name}`;
  return agentOf(conversation.provider).commandPrefix + slash;
}

/** An agent is named in a listing only where it is not the usual one. */
export const agentRemark = (provider: Provider): string | false =>
  provider !== DEFAULT_PROVIDER && provider;
