import { AGENTS } from '../agents/registry.ts';
import type { Caller } from '../conversation/caller.ts';
import { readCatalog } from './command.ts';

/** Words each command that a text names as it is typed where the text is read. */
export function wordHints(text: string, { inHook, conversation }: Partial<Caller>): string {
  const sign = inHook && conversation && AGENTS[conversation.provider]?.commandSign;
  const pattern = /(?<![\w/.~$-])(?:forkmux |\/fork-)([a-z]+(?:-[a-z]+)*)(?![\w/])/g;
  if (!(sign ? pattern : /\/fork-/).test(text)) return text;
  const names = readCatalog().flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  return text.replace(pattern, (whole, name: string) =>
    !names.includes(name) ? whole : sign ? `${sign}fork-${name}` : `forkmux ${name}`,
  );
}
