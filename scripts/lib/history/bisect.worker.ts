import { json } from 'node:stream/consumers';
import type { Caller } from '../conversation/caller.ts';
import { leaveNotice } from '../conversation/inbox.ts';
import { mailTo } from '../conversation/mod-files.ts';
import { loadLiveTree } from '../live/live-tree.ts';
import { knownSource } from '../live/source.ts';
import { messageOf } from '../system/errors.ts';
import { replaceFile } from '../system/files.ts';
import { oneLine } from '../system/text.ts';
import { announce } from '../tmux/messages.ts';
import { lastBisectPath, reportOf } from './bisect-report.ts';
import { bisect, type BisectRequest, planBisect } from './bisect.ts';

/** For the slash command, which would hold up its conversation. `prefix` starts a command there. */
export async function main(): Promise<void> {
  const { request, caller, prefix } = (await json(process.stdin)) as {
    request: BisectRequest;
    caller: Caller;
    prefix: string;
  };
  const asker = caller.conversation!.id;
  const outcome = await planBisect(request, caller)
    .then((plan) => bisect(plan))
    .catch(messageOf);
  const hasFailed = typeof outcome === 'string';
  if (!hasFailed) replaceFile(lastBisectPath(asker), JSON.stringify(outcome));
  const { pane, live } = knownSource(await loadLiveTree(), asker) ?? {};
  const lines = hasFailed ? [outcome] : reportOf(outcome, prefix);
  // A mod can show the whole result at once. A hook can speak only with the next prompt.
  const isShown = live?.report && !hasFailed;
  if (isShown) mailTo(live.pid, { id: asker, submit: `${prefix}bisect` });
  else leaveNotice(asker, `forkmux bisect: ${lines.join('\n')}`);
  // tmux draws no pane while a notice is up, so whoever sees the result gets none. No terminal
  // shows a pane without an id, so then every one is told.
  if (pane)
    await announce(
      isShown ? pane : { ...pane, id: '' },
      `forkmux bisect: ${oneLine(lines[0]!, 150)}`,
      10_000,
    );
}
