import type { Checks, Finding, InstallOptions } from '../../agents/setup.ts';
import type { Caller } from '../../conversation/caller.ts';
import { type LiveTree, loadLiveTree } from '../../live/live-tree.ts';
import { messageOf } from '../../system/errors.ts';
import { checkHnswlib } from './hnswlib.ts';
import { installationChecks } from './installation.ts';
import { agentChecks, checkGit, checkNode, checkTmux } from './programs.ts';
import { checkConfig, checkConversation, checkForks, checkStateFile } from './state.ts';
import { storeChecks } from './stores.ts';

/** Checks everything that forkmux stands on. One check's error does not stop the others. */
export async function doctor(options: InstallOptions, caller: Caller): Promise<Finding[]> {
  let looking: Promise<LiveTree> | undefined;
  const liveTree = (): Promise<LiveTree> => (looking ??= loadLiveTree());
  const checks: Checks = {
    node: checkNode,
    tmux: checkTmux,
    ...agentChecks(),
    git: checkGit,
    'hnswlib-node': checkHnswlib,
    ...(await installationChecks(options, caller.cwd)),
    config: checkConfig,
    // Before the first look, which mends a corrupt file.
    'state file': checkStateFile,
    ...storeChecks(),
    forks: async () => checkForks(await liveTree()),
    conversation: async () => checkConversation(await liveTree(), caller),
  };
  return Promise.all(
    Object.entries(checks).map(async ([name, check]): Promise<Finding> => {
      try {
        return { name, ...(await check()) };
      } catch (error) {
        return { name, status: 'failed', detail: messageOf(error) };
      }
    }),
  );
}
