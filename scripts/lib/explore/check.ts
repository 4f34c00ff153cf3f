import { environmentFor } from '../fork/inherit.ts';
import { filesOf, sideAt } from '../git/sides.ts';
import { runCommand } from '../history/check.ts';
import { isFolder } from '../system/files.ts';
import type { Node } from '../tree/node.ts';
import type { CheckResult } from './trials.ts';

/** Runs the user's check in a fork's folder. */
export async function runCheck(
  command: string,
  { id, name, cwd }: Node,
  seconds?: number,
): Promise<CheckResult> {
  if (!isFolder(cwd)) return unrunnable(`The folder ${cwd} is gone.`);
  const env = { ...environmentFor(undefined), FORKMUX_ID: id, FORKMUX_FORK_NAME: name };
  const run = await runCommand(command, { cwd, env, seconds });
  return { ...run, tree: await treeIn(cwd).catch(() => undefined) };
}

export const unrunnable = (output: string): CheckResult => ({
  passed: false,
  seconds: 0,
  exit_code: null,
  timed_out: false,
  output,
});

/** Names a folder's files as they are now. Undefined outside git. */
export async function treeIn(cwd: string): Promise<string | undefined> {
  const side = await sideAt(cwd);
  return side && (await filesOf(side)).tree;
}
