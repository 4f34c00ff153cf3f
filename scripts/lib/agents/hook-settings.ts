import { isDeepStrictEqual } from 'node:util';
import { getNodeValue, type JSONPath } from 'jsonc-parser';
import { ForkmuxError } from '../system/errors.ts';
import { isObject } from '../system/files.ts';
import { launcherWord } from '../system/installed.ts';
import { parseObject, withValue } from '../system/jsonc.ts';
import { type Change, editFile } from '../system/owned-files.ts';
import { shortPath } from '../system/paths.ts';

/** Hooks by event, as Claude Code's settings.json and Codex's hooks.json both hold them. */
export type Hooks = Record<string, HookGroup[]>;

export interface HookGroup {
  matcher?: string;
  hooks?: { type: string; command?: string; timeout?: number; async?: boolean }[];
}

/**
 * The text of such a file with `wanted` in place of the hooks whose command `isOurs`. Everything
 * else stays as it was written.
 */
export function withHooks(
  path: string,
  text: string,
  wanted: Hooks,
  isOurs: (command: string) => boolean,
): string {
  const present = hooksIn(path, text);
  const ours = (group: HookGroup): boolean[] =>
    (group.hooks ?? []).map(({ command }) => isOurs(String(command)));
  const edits: [JSONPath, unknown][] = [];
  const emptied: string[] = [];

  for (const event of new Set([...Object.keys(present), ...Object.keys(wanted)])) {
    const groups = present[event] ?? [];
    const added = wanted[event] ?? [];
    const mine = groups.filter((group) => ours(group).includes(true));
    // A tool that writes the file for the user may sort its keys.
    if (isDeepStrictEqual(structuredClone(mine), added)) continue;

    const isWhollyOurs = (group: HookGroup): boolean =>
      mine.includes(group) && !ours(group).includes(false);
    if (groups.every(isWhollyOurs)) {
      edits.push([['hooks', event], wanted[event]]);
      if (added.length === 0) emptied.push(event);
      continue;
    }
    // The user may have put a hook of their own into a group of ours.
    const theirs = groups
      .filter((group) => !isWhollyOurs(group))
      .map((group) => ({ ...group, hooks: group.hooks?.filter((_, at) => !ours(group)[at]) }));
    if (mine.length > 0)
      edits.push([
        ['hooks', event],
        [...theirs, ...added],
      ]);
    else for (const group of added) edits.push([['hooks', event, -1], group]);
  }

  const left = [...Object.keys(present), ...Object.keys(wanted)];
  if (emptied.length > 0 && left.length === emptied.length) {
    return withValue(text, ['hooks'], undefined);
  }
  return edits.reduce((text, [at, value]) => withValue(text, at, value), text);
}

function hooksIn(path: string, text: string): Hooks {
  const root = parseObject(path, text, { strict: true });
  const { hooks = {} } = (root ? getNodeValue(root) : {}) as { hooks?: Hooks };
  const isList = (value: unknown): boolean => Array.isArray(value) && value.every(isObject);
  const isEvent = (groups: HookGroup[]): boolean =>
    isList(groups) && groups.every((group) => isList(group.hooks ?? []));
  if (isObject(hooks) && Object.values(hooks).every(isEvent)) return hooks;
  throw new ForkmuxError(
    'bad_json',
    `${shortPath(path)}: "hooks" must give each event a list of objects. Correct the file.`,
  );
}

/** The start of a hook's command. A missing launcher must not fail, or it would block the prompt. */
export const hookRunner = (): string =>
  `test ! -x ${launcherWord()} || exec ${launcherWord()} hook`;

export const isOurHook = (command: string): boolean =>
  /program\/bin\/forkmux'? hook /.test(command);

/** Plans for `hooks` to be our only hooks in an agent's file. With none, ours are removed. */
export function placeHooks(path: string, hooks: Hooks = {}): Change[] {
  const events = Object.keys(hooks).join(', ');
  return editFile(path, events ? `hooks for ${events}` : 'without our hooks', (text) =>
    withHooks(path, text, hooks, isOurHook),
  );
}
