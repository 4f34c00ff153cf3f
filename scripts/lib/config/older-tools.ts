import { join } from 'node:path';
import { ForkmuxError } from '../system/errors.ts';
import { readText } from '../system/files.ts';
import { placeIn } from '../system/jsonc.ts';
import { claudeHome, userPath } from '../system/paths.ts';
import { oneLine } from '../system/text.ts';
import { entriesOf, entryNamed } from './file.ts';
import { type Given, settingKey } from './settings.ts';

const SMART_FORK = '~/.smart-fork/config.json';
const CLAUDE_BRANCH = '~/.claude-branch/settings.json';

/** What the files of get-forked, smart-fork and claude-branch say about one of our settings. */
export function fromOlderTools(
  name: string,
  current: (name: string) => unknown,
): Given | undefined {
  switch (name) {
    case 'mode':
      return getForkedMode();
    case 'embedding.provider':
      return inJson(SMART_FORK, name);
    case 'embedding.model': {
      // Its local provider ran no model, and one provider's model means nothing to another.
      const provider = current('embedding.provider');
      if (provider === 'local') return undefined;
      const theirs = inJson(SMART_FORK, 'embedding.provider');
      return settingKey(String(theirs?.value)) === provider ? inJson(SMART_FORK, name) : undefined;
    }
    case 'smartForkSessions':
      return inJson(SMART_FORK, 'storage.sessionsDir');
    case 'autoSnapshot':
    case 'exploreParallelism':
      return inJson(CLAUDE_BRANCH, name);
  }
}

function inJson(file: string, name: string): Given | undefined {
  const path = userPath(file);
  return entryNamed(entriesOf(path, readText(path)), name);
}

/** get-forked ran this file as a shell script. We only read it; as in a shell, the last line wins. */
function getForkedMode(): Given | undefined {
  const path = join(claudeHome(), 'get-forked.conf');
  const text = readText(path) ?? '';
  const line = [...text.matchAll(/^[^#\r\n]*(?:\bFORK_MODE\b|\0).*/gim)].at(-1);
  if (!line) return undefined;
  const place = placeIn(path, text, line.index);
  const value = /^\s*(?:export\s+)?FORK_MODE\s*=\s*(["']?)(.*?)\1[\s;]*(?:#.*)?$/i.exec(
    line[0],
  )?.[2];
  if (value !== undefined) return value ? { value, place } : undefined;
  throw new ForkmuxError(
    'bad_setting',
    `${place}: cannot read "${oneLine(line[0])}". Write it as FORK_MODE=window, and save the file in UTF-8.`,
  );
}
