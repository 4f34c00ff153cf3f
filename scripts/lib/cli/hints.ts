import { AGENTS } from '../agents/registry.ts';
import type { Caller } from '../conversation/caller.ts';
import { readCatalog } from './command.ts';

/** Hints are written for a shell. Inside a client, this words each command as it is typed there. */
export function wordHints(text: string, { inHook, conversation }: Caller): string {
  const sign = inHook && conversation && AGENTS[conversation.provider]?.commandSign;
  if (!sign || !text.includes('forkmux ')) return text;
  const names = readCatalog().flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  return text.replace(
    /(?<![\w/.~$-])forkmux ([a-z]+(?:-[a-z]+)*)(?![\w/])/g,
    (whole, name: string) => (names.includes(name) ? `${sign}fork-${name}` : whole),
  );
}
