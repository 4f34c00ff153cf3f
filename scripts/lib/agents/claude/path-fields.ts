import { basename, join } from 'node:path';
import { isWithin } from '../../system/paths.ts';
import type { Address } from '../filing.ts';
import type { FieldEdits } from '../jsonl/edit-fields.ts';

const HOME = /^\/(?:(?:Users|home)\/[^/]+|root)(?=\/|$)/;
const PERSISTED = /^(<persisted-output>\n.*? saved to: )(.*)/;

/**
 * The fields that say where a conversation is. What was said and done stays as it was, and so does
 * the client's record of its environment, from which it learns to tell its model of the change.
 */
export function pathEdits(from: Address, to: Address): FieldEdits {
  const folder = (path: string): string => {
    if (isWithin(from.cwd, to.cwd) && isWithin(to.cwd, path)) return path;
    const root = rootsOf(from.cwd, path).find((root) => isWithin(root, path));
    return root === undefined ? path : join(to.cwd, path.slice(root.length));
  };
  // What comes before the id differs after /cd, and in a container.
  const stored = (path: string): string => {
    const [, id, rest] =
      path.match(/\/projects\/[^/]+\/([^/]+)\/((?:tool-results|subagents|workflows)\b.*)/) ?? [];
    return id === from.id ? join(to.project, to.id, rest!) : path;
  };
  const persisted = (text: string): string =>
    text.replace(PERSISTED, (_, heading: string, path: string) => heading + stored(path));

  const edits: FieldEdits = new Map([
    ['cwd', folder],
    ['relocatedCwd', folder],
    ['toolUseResult.persistedOutputPath', stored],
    ['toolUseResult.transcriptDir', stored],
    ['message.content.[].content', persisted],
    ['message.content.[].content.[].text', persisted],
  ]);
  if (to.id !== from.id) for (const key of ['sessionId', 'session_id']) edits.set(key, () => to.id);
  return edits;
}

/** The folder itself, then the places where a container would mount it. */
function rootsOf(cwd: string, path: string): string[] {
  const otherHome = path.match(HOME)?.[0];
  return [
    cwd,
    ...(otherHome ? [cwd.replace(HOME, () => otherHome)] : []),
    `/workspaces/${basename(cwd)}`,
    `/workspace/${basename(cwd)}`,
    ...(isWithin('/workspace', cwd) ? [] : ['/workspace']),
  ];
}
