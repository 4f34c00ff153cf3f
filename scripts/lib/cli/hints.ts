import { agentOf } from '../agents/registry.ts';
import type { Caller } from '../conversation/caller.ts';
import { readCatalog } from './command.ts';

const IN_SHELL = 'forkmux ';

/** What this caller types before a command's name: in Claude Code, in Codex or in a shell. */
export const commandStart = ({ inHook, conversation }: Caller): string =>
  inHook && conversation ? `${agentOf(conversation.provider).commandPrefix}fork-` : IN_SHELL;

/** Hints are written for a shell. Inside a client, this words each command as it is typed there. */
export function wordHints(text: string, caller: Caller): string {
  if (!text.includes(IN_SHELL)) return text;
  const names = readCatalog().flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  return text.replace(
    /(?<![\w/.~$-])forkmux ([a-z]+(?:-[a-z]+)*)(?![\w/])/g,
    (whole, name: string) => (names.includes(name) ? commandStart(caller) + name : whole),
  );
}
