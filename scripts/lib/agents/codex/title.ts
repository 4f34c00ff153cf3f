/** Codex's terminal title is, unless the user has set another: `<activity> <thread> | <project>`. */
import { join } from 'node:path';
import { readText } from '../../system/files.ts';
import { codexHome } from './files.ts';

const SPINNER = /[\u2800-\u28ff] ?/g;

export const asksForUser = (title: string): boolean => /\[ . \] Action Required/.test(title);

export const showsWork = (title: string): boolean =>
  asksForUser(title) || title.search(SPINNER) >= 0;

/** Whether a client with this title can be showing this thread. */
export function titleFits(
  title: string,
  { id, name, cwd }: { id: string; name?: string; cwd: string },
): boolean {
  const parts = title
    .replace(SPINNER, '')
    .split(' | ')
    .map((part) => part.trim())
    .filter((part) => !asksForUser(part));
  const ids = parts.filter((part) => /^[\da-f]{8}-[\da-f]{4}-/.test(part));
  if (ids.length > 0) return ids.some((part) => shows(part, id));

  const project = parts.findLastIndex((part) => cwd.split('/').some((dir) => shows(part, dir)));
  const rest = parts.filter((_, at) => at !== project);
  if (name === undefined) return project >= 0 && rest.length === 0 && titlesNameThreads();
  const tidy = name.trim().replace(/\s+/g, ' ');
  return [rest.join(' | '), ...rest].some((part) => shows(part, tidy));
}

/** A long value is cut short. */
const shows = (part: string, value: string): boolean =>
  part === value || (/.\.\.\.$/.test(part) && value.startsWith(part.slice(0, -3)));

function titlesNameThreads(): boolean {
  const config = readText(join(codexHome(), 'config.toml'));
  const items = config?.match(/^[ \t]*(?:tui\.)?terminal_title\s*=\s*\[([^\]]*)/m)?.[1];
  return items === undefined || items.includes('thread');
}
