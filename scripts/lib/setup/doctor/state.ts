import { accessSync, constants } from 'node:fs';
import { dirname } from 'node:path';
import { ok, type Verdict, warning } from '../../agents/setup.ts';
import { resolveSetting } from '../../config/load.ts';
import { findSetting, SETTINGS } from '../../config/settings.ts';
import type { Caller } from '../../conversation/caller.ts';
import { type LiveTree, statusOf } from '../../live/live-tree.ts';
import { ownSource } from '../../live/source.ts';
import { unlessMissing } from '../../system/files.ts';
import { shortPath } from '../../system/paths.ts';
import { oneLine, plural } from '../../system/text.ts';
import { readTree, treePath } from '../../tree/file.ts';
import type { State } from '../../tree/node.ts';

export function checkConfig(): Verdict {
  for (const setting of SETTINGS) resolveSetting(setting);
  const { value, source } = resolveSetting(findSetting('mode'));
  return ok(`forks open in a ${String(value)} (${source})`);
}

export function checkStateFile(): Verdict {
  const { tree, corrupt } = readTree();
  const path = treePath();
  unlessMissing(() => accessSync(dirname(path), constants.W_OK));
  if (!corrupt) return ok(`${shortPath(path)}, ${plural(tree.size, 'node')}`);
  return warning(
    `${shortPath(path)} is corrupt`,
    'It is set aside in that folder, and the tree is rebuilt from the open panes.',
  );
}

export function checkForks(liveTree: LiveTree): Verdict {
  const forks = [...liveTree.tree.values()].filter((node) => node.parent && !node.closed_at);
  const named = (state: State): string =>
    oneLine(
      forks
        .filter((node) => statusOf(liveTree, node).state === state)
        .map(({ name }) => name)
        .join(', '),
      200,
    );
  if (named('failed')) {
    return warning(
      `failed: ${named('failed')}`,
      'forkmux tree shows why, and forkmux off NAME closes one.',
    );
  }
  if (!named('stopped')) return ok(`${forks.length} open, none stale`);
  return warning(
    `stopped without being closed: ${named('stopped')}`,
    'forkmux checkout NAME reopens one, forkmux off NAME closes it, and forkmux restore reopens those lost with a tmux server.',
  );
}

export function checkConversation(liveTree: LiveTree, caller: Caller): Verdict {
  const source = ownSource(liveTree, caller);
  if (!source) return ok(`none here, ${liveTree.running.length} open elsewhere`);
  const { id, node, pane } = source;
  const name = node ? `${oneLine(node.name)}, ${id}` : id;
  if (pane) return ok(`${name}, in pane ${pane.id}`);
  return warning(
    `${name} is not in a tmux pane, so its forks open in sessions that you must attach to`,
    'Start the agent inside tmux.',
  );
}
